kernelc_list_sources(sources)
kernelc_add_test(study SOURCES ${sources} LIBRARIES kernelc_study PkgConfig::libzip)
