kernelc_add_test(threads SOURCES thread_count_test.cpp LIBRARIES kernelc_thread_count Threads::Threads)
