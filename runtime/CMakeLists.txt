add_library(kernelc_array STATIC array.cpp conversion.cpp view.cpp)
target_link_libraries(kernelc_array PUBLIC kernelc_module)
add_subdirectory(cpu)

add_library(kernelc_spline_filter STATIC spline_filter.cpp)
target_link_libraries(kernelc_spline_filter PUBLIC kernelc_array PRIVATE kernelc_parallel kernelc_thread_count kernelc_openmp)
if(KERNELC_SANITIZE)
  # A loop with checks in it cannot be vectorised.
  target_compile_options(kernelc_spline_filter PRIVATE -Wno-pass-failed)
endif()

add_library(kernelc_runtime STATIC
  array_sizes.cpp binding.cpp bound_inputs.cpp bound_results.cpp caller_device.cpp cost_model.cpp
  device_choice.cpp device_loader.cpp fitting.cpp loaded_module.cpp model.cpp model_built.cpp model_compile.cpp
  model_load.cpp prepared_run.cpp row_layout.cpp stiff_loader.cpp stiff_run.cpp survey.cpp
  cpu/runner.cpp cpu/team.cpp
  cuda/chunk_runner.cpp cuda/device_program.cpp cuda/driver.cpp cuda/gpu.cpp cuda/launch.cpp cuda/memory_plan.cpp
  cuda/transfers.cpp cuda/while_graph.cpp)
target_link_libraries(kernelc_runtime
  PUBLIC kernelc_array kernelc_compiler kernelc_cache kernelc_spline_filter kernelc_thread_count
  PRIVATE kernelc_parallel PkgConfig::xxhash ${CMAKE_DL_LIBS})

add_subdirectory(api)
