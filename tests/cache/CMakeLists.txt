kernelc_add_test(cache SOURCES settings_test.cpp store_test.cpp LIBRARIES kernelc_cache)
