# These see only the shared library and its public headers.
kernelc_add_test(api REAL_HELPER
  SOURCES arrays_test.cpp c_calls_test.cpp commands_test.cpp models_test.cpp process_test.cpp
  LIBRARIES kernelc::kernelc Threads::Threads)
