add_library(kernelc_array STATIC array.cpp conversion.cpp view.cpp)
target_link_libraries(kernelc_array PUBLIC kernelc_module)
add_subdirectory(cpu)

add_library(kernelc_spline_filter STATIC spline_filter.cpp)
target_link_libraries(kernelc_spline_filter PUBLIC kernelc_array PRIVATE kernelc_parallel kernelc_thread_count)
target_compile_options(kernelc_spline_filter PRIVATE -fopenmp-simd)
if(KERNELC_SANITIZE)
  # A loop with checks in it cannot be vectorised.
  target_compile_options(kernelc_spline_filter PRIVATE -Wno-pass-failed)
endif()

kernelc_list_sources(sources EXCEPT array.cpp conversion.cpp view.cpp spline_filter.cpp
  cpu/cgroup_quota.cpp cpu/cpu_set.cpp cpu/openmp.cpp cpu/parallel.cpp cpu/standing_region.cpp cpu/thread_count.cpp)
add_library(kernelc_runtime STATIC ${sources})
target_link_libraries(kernelc_runtime
  PUBLIC kernelc_array kernelc_compiler kernelc_cache kernelc_spline_filter kernelc_thread_count
  PRIVATE kernelc_parallel PkgConfig::xxhash ${CMAKE_DL_LIBS})
