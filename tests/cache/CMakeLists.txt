kernelc_add_test(cache SOURCES default_folder_test.cpp store_test.cpp LIBRARIES kernelc_cache)
