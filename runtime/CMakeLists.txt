add_library(kernelc_array STATIC array.cpp)
target_link_libraries(kernelc_array PUBLIC kernelc_module)
add_subdirectory(cpu)

add_library(kernelc_runtime STATIC binding.cpp loaded_module.cpp model.cpp cpu/persistent.cpp)
target_link_libraries(kernelc_runtime
  PUBLIC kernelc_array kernelc_compiler kernelc_cache kernelc_thread_count
  PRIVATE OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})
