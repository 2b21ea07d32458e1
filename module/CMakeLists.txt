add_library(kernelc_module STATIC archive.cpp description.cpp gradient.cpp isa.cpp maths_library.cpp stored_model.cpp variant.cpp)
target_link_libraries(kernelc_module
  PUBLIC kernelc_support
  PRIVATE nlohmann_json::nlohmann_json PkgConfig::sleef PkgConfig::xxhash ${CMAKE_DL_LIBS})
