add_library(kernelc_array STATIC array.cpp)
target_link_libraries(kernelc_array PUBLIC kernelc_module)
add_subdirectory(cpu)
