add_library(kernelc_module STATIC description.cpp isa.cpp maths_library.cpp)
target_link_libraries(kernelc_module
  PUBLIC kernelc_support
  PRIVATE nlohmann_json::nlohmann_json PkgConfig::sleef ${CMAKE_DL_LIBS})
