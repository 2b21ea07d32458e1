# Files, inputs, reports and plots: all that needs no compiled model.
add_library(kernelc_cli_data STATIC
  files/atomic_file.cpp
  files/csv_header.cpp
  files/csv_numbers.cpp
  files/csv_reader.cpp
  files/csv_writer.cpp
  files/file_uses.cpp
  files/input_file.cpp
  files/line_reader.cpp
  files/npy.cpp
  files/npy_header.cpp
  files/npz_reader.cpp
  files/npz_writer.cpp
  files/placed_file.cpp
  files/signals.cpp
  files/spool.cpp
  files/stored_array.cpp
  inputs/assembly.cpp
  inputs/batch.cpp
  inputs/csv_inputs.cpp
  inputs/given_input.cpp
  inputs/input_files.cpp
  inputs/input_names.cpp
  inputs/row_collector.cpp
  inputs/setting.cpp
  inputs/sweep.cpp
  plot/axis.cpp
  plot/band.cpp
  plot/canvas.cpp
  plot/curve.cpp
  plot/heat_map.cpp
  plot/histogram.cpp
  plot/line.cpp
  plot/plot.cpp
  report/failure_notice.cpp
  report/json_report.cpp
  report/progress_line.cpp
  report/summary.cpp
  statistics/bins.cpp
  statistics/digest.cpp
  statistics/distribution.cpp
  text/element_name.cpp
  text/literal.cpp
  text/numbers.cpp
  text/wording.cpp)
target_link_libraries(kernelc_cli_data
  PUBLIC kernelc_array
  PRIVATE kernelc_parallel PkgConfig::libzip nlohmann_json::nlohmann_json)

add_library(kernelc_cli_commands STATIC
  build/depfile.cpp
  build/earlier_build.cpp
  build/header.cpp
  build/manifest.cpp
  commands/arguments.cpp
  commands/build.cpp
  commands/cache.cpp
  commands/check_and_emit.cpp
  commands/console.cpp
  commands/errors.cpp
  commands/help.cpp
  commands/info.cpp
  commands/job.cpp
  commands/run.cpp
  commands/run_files.cpp
  commands/run_options.cpp
  commands/study_file.cpp
  commands/usage_advice.cpp
  mpi/join.cpp
  mpi/sharing.cpp
  results/result_file.cpp
  results/result_folder.cpp
  running/piece_runner.cpp
  running/replay.cpp
  running/run_record.cpp)
target_link_libraries(kernelc_cli_commands PUBLIC kernelc_cli_data
  PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json PkgConfig::xxhash Threads::Threads ${CMAKE_DL_LIBS})
# From its headers alone, to spare each start another shared library.
target_include_directories(kernelc_cli_commands SYSTEM PRIVATE ${TOMLPLUSPLUS_INCLUDE_DIR})

target_link_libraries(kernelc_cli_commands PRIVATE kernelc_runtime kernelc_compiler kernelc_toolchain kernelc_cache
  kernelc_thread_count)
add_executable(kernelc main.cpp)
add_executable(kernelc::cli ALIAS kernelc)
set_target_properties(kernelc PROPERTIES EXPORT_NAME cli)
target_link_libraries(kernelc PRIVATE kernelc_cli_commands)

# Only a run under mpirun loads it, so nothing else needs MPI.
set(component_folder ${CMAKE_INSTALL_FULL_LIBEXECDIR}/kernelc)
cmake_path(RELATIVE_PATH component_folder BASE_DIRECTORY ${CMAKE_INSTALL_FULL_BINDIR})
set_property(SOURCE mpi/join.cpp PROPERTY COMPILE_DEFINITIONS KERNELC_COMPONENT_FROM_PROGRAM="${component_folder}")
if(KERNELC_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI QUIET COMPONENTS CXX)
endif()
if(KERNELC_MPI AND MPI_CXX_FOUND)
  add_library(kernelc-mpi MODULE mpi/component.cpp)
  target_link_libraries(kernelc-mpi PRIVATE kernelc_options MPI::MPI_CXX)
  target_compile_definitions(kernelc-mpi PRIVATE KERNELC_RELEASE="${PROJECT_VERSION}")
  target_link_options(kernelc-mpi PRIVATE LINKER:--as-needed)
  set_target_properties(kernelc-mpi PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
  add_dependencies(kernelc kernelc-mpi)
endif()
