# Files, inputs and reports: all that needs no compiled model.
add_library(kernelc_cli_data STATIC
  files/atomic_file.cpp
  files/csv_reader.cpp
  files/csv_writer.cpp
  files/input_file.cpp
  files/line_reader.cpp
  files/npy.cpp
  files/npz_reader.cpp
  files/npz_writer.cpp
  inputs/batch.cpp
  inputs/csv_inputs.cpp
  inputs/grid.cpp
  inputs/input_names.cpp
  inputs/row_collector.cpp
  inputs/setting.cpp
  inputs/sweep.cpp
  report/failure_notice.cpp
  report/json_report.cpp
  report/progress_line.cpp
  report/statistics.cpp
  report/summary.cpp
  text/element_name.cpp
  text/numbers.cpp
  text/wording.cpp)
target_link_libraries(kernelc_cli_data
  PUBLIC kernelc_array
  PRIVATE PkgConfig::libzip nlohmann_json::nlohmann_json)

add_library(kernelc_cli_commands STATIC
  commands/arguments.cpp
  commands/cache.cpp
  commands/check_and_emit.cpp
  commands/console.cpp
  commands/info.cpp
  commands/run.cpp)
target_link_libraries(kernelc_cli_commands PUBLIC kernelc_cli_data PRIVATE CLI11::CLI11)
set_source_files_properties(commands/info.cpp PROPERTIES COMPILE_DEFINITIONS KERNELC_VERSION="${PROJECT_VERSION}")

target_link_libraries(kernelc_cli_commands PRIVATE kernelc_runtime kernelc_compiler kernelc_toolchain kernelc_cache
  kernelc_thread_count)
add_executable(kernelc main.cpp)
target_link_libraries(kernelc PRIVATE kernelc_cli_commands)
