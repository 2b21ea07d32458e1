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
  build/header.cpp
  build/manifest.cpp
  commands/arguments.cpp
  commands/build.cpp
  commands/cache.cpp
  commands/check_and_emit.cpp
  commands/console.cpp
  commands/info.cpp
  commands/run.cpp)
target_link_libraries(kernelc_cli_commands PUBLIC kernelc_cli_data PRIVATE CLI11::CLI11 PkgConfig::xxhash)
# From its headers alone, to spare each start another shared library.
target_include_directories(kernelc_cli_commands SYSTEM PRIVATE ${TOMLPLUSPLUS_INCLUDE_DIR})

target_link_libraries(kernelc_cli_commands PRIVATE kernelc_runtime kernelc_compiler kernelc_toolchain kernelc_cache
  kernelc_thread_count)
add_executable(kernelc main.cpp)
add_executable(kernelc::cli ALIAS kernelc)
set_target_properties(kernelc PROPERTIES EXPORT_NAME cli)
target_link_libraries(kernelc PRIVATE kernelc_cli_commands)
