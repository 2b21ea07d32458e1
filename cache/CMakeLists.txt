add_library(kernelc_cache STATIC cache.cpp entry_format.cpp private_folder.cpp settings.cpp)
target_link_libraries(kernelc_cache PUBLIC kernelc_options PRIVATE PkgConfig::xxhash)
