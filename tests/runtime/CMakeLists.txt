kernelc_add_test(threads SOURCES parallel_test.cpp thread_count_test.cpp
  LIBRARIES kernelc_parallel kernelc_thread_count Threads::Threads)
kernelc_add_test(spline SOURCES spline_filter_test.cpp LIBRARIES kernelc_spline_filter)
kernelc_add_test(runtime
  SOURCES arrays_test.cpp binding_test.cpp caching_test.cpp cpu_runner_test.cpp format_1_test.cpp modes_test.cpp prepared_run_test.cpp
    free_memory_test.cpp same_bits_test.cpp variants_test.cpp built_variants_test.cpp
  LIBRARIES kernelc_test_models)
