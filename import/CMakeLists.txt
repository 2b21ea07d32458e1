kernelc_list_sources(sources)
list(FILTER sources INCLUDE REGEX "^sbml/")
add_executable(kernelc-sbml ${sources})
target_link_libraries(kernelc-sbml PRIVATE kernelc_support PkgConfig::libsbml nlohmann_json::nlohmann_json)
target_link_options(kernelc-sbml PRIVATE LINKER:--as-needed)

add_library(kernelc_import STATIC importer.cpp)
target_link_libraries(kernelc_import PRIVATE kernelc_toolchain nlohmann_json::nlohmann_json)
add_dependencies(kernelc_import kernelc-sbml)
