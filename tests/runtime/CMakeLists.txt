kernelc_add_test(threads SOURCES thread_count_test.cpp LIBRARIES kernelc_thread_count Threads::Threads)
kernelc_add_test(runtime SOURCES binding_test.cpp caching_test.cpp modes_test.cpp same_bits_test.cpp LIBRARIES kernelc_test_models)
