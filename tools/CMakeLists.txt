kernelc_list_sources(sources)
add_library(kernelc_tools STATIC ${sources})
target_link_libraries(kernelc_tools PUBLIC kernelc_study PRIVATE kernelc_import)
