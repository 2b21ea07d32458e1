# It uses only the public API, but holds its own copy, so that the program can be moved alone.
kernelc_list_sources(sources)
add_executable(kernelc ${sources})
add_executable(kernelc::cli ALIAS kernelc)
set_target_properties(kernelc PROPERTIES EXPORT_NAME cli)
target_link_libraries(kernelc PRIVATE kernelc_api CLI11::CLI11)
