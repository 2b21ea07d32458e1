kernelc_add_test(toolchain REAL_HELPER
  SOURCES generated_code_test.cpp helper_process_test.cpp
  LIBRARIES kernelc_toolchain kernelc_subprocess Threads::Threads ${CMAKE_DL_LIBS})
