add_library(kernelc_thread_count STATIC cgroup_quota.cpp cpu_set.cpp thread_count.cpp)
target_link_libraries(kernelc_thread_count PUBLIC kernelc_support)

add_library(kernelc_parallel STATIC openmp.cpp parallel.cpp standing_region.cpp)
target_link_libraries(kernelc_parallel PUBLIC kernelc_options PRIVATE kernelc_thread_count Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(kernelc_parallel PRIVATE KERNELC_LIBGOMP="${KERNELC_LIBGOMP}")
