kernelc_add_test(cli
  SOURCES atomic_file_test.cpp batch_test.cpp csv_test.cpp distribution_test.cpp kernel_inputs_test.cpp
          numbers_test.cpp numpy_files_test.cpp report_test.cpp
  LIBRARIES kernelc_cli_data PkgConfig::libzip nlohmann_json::nlohmann_json)

kernelc_add_test(program REAL_HELPER
  SOURCES commands_test.cpp errors_test.cpp events_test.cpp program.cpp run_test.cpp
  LIBRARIES kernelc_cli_data)
target_compile_definitions(program_tests PRIVATE KERNELC_PROGRAM="$<TARGET_FILE:kernelc>")
add_dependencies(program_tests kernelc)
