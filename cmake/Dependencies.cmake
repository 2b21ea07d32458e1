find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(CLI11 REQUIRED)
pkg_check_modules(gmpxx REQUIRED IMPORTED_TARGET gmpxx)
pkg_check_modules(libsbml REQUIRED IMPORTED_TARGET libsbml libxml-2.0)
pkg_check_modules(libzip REQUIRED IMPORTED_TARGET libzip)
pkg_check_modules(sleef REQUIRED IMPORTED_TARGET sleef)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)
find_path(TOMLPLUSPLUS_INCLUDE_DIR toml++/toml.h REQUIRED)

# It has no file for pkg-config.
find_path(LIBCSV_INCLUDE_DIR csv.h REQUIRED)
find_library(KERNELC_LIBCSV csv REQUIRED)
add_library(kernelc_libcsv INTERFACE)
target_include_directories(kernelc_libcsv SYSTEM INTERFACE ${LIBCSV_INCLUDE_DIR})
target_link_libraries(kernelc_libcsv INTERFACE ${KERNELC_LIBCSV})

# It comes with GCC's run-time, and is opened when a run first needs threads.
set(KERNELC_LIBGOMP libgomp.so.1 CACHE STRING "The name by which GNU's OpenMP is opened")
