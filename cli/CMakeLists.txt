kernelc_list_sources(sources EXCEPT main.cpp)
add_library(kernelc_cli_commands STATIC ${sources})
target_link_libraries(kernelc_cli_commands PUBLIC kernelc_study PRIVATE CLI11::CLI11)
target_include_directories(kernelc_cli_commands SYSTEM PRIVATE ${TOMLPLUSPLUS_INCLUDE_DIR})

add_executable(kernelc main.cpp)
add_executable(kernelc::cli ALIAS kernelc)
set_target_properties(kernelc PROPERTIES EXPORT_NAME cli)
target_link_libraries(kernelc PRIVATE kernelc_cli_commands)
