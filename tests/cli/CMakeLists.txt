kernelc_add_test(program REAL_HELPER
  SOURCES commands_test.cpp errors_test.cpp events_test.cpp program.cpp run_test.cpp
  LIBRARIES kernelc_study)
target_compile_definitions(program_tests PRIVATE KERNELC_PROGRAM="$<TARGET_FILE:kernelc>")
add_dependencies(program_tests kernelc)
