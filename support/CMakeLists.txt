add_library(kernelc_support STATIC cgroups.cpp free_memory.cpp large_stack.cpp memory_file.cpp nearest_name.cpp
  own_folder.cpp quantities.cpp shape.cpp shared_library.cpp)
target_link_libraries(kernelc_support PUBLIC kernelc_options PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
