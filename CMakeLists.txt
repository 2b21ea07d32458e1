cmake_minimum_required(VERSION 3.25)
project(kernelc VERSION 0.1.0 DESCRIPTION "A compiler for per-sample kernels" LANGUAGES C CXX)

option(KERNELC_BUILD_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(KERNELC_MPI "Build the MPI component, if MPI is found" ${PROJECT_IS_TOP_LEVEL})
option(KERNELC_UNITY "Compile the files of each folder as one unit" ON)
option(KERNELC_WARNINGS_AS_ERRORS "Stop at any compiler warning" OFF)
option(KERNELC_SANITIZE "Build under AddressSanitizer and UBSan" OFF)
option(KERNELC_FUZZ "With KERNELC_SANITIZE, add libFuzzer's coverage and build the fuzzers" OFF)
set(KERNELC_COMMON_DIR ${PROJECT_BINARY_DIR} CACHE PATH "For units and the tests' compiled models. Builds may share it")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(GNUInstallDirs)
include(cmake/AddModel.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Embed.cmake)
include(cmake/Sanitizers.cmake)
include(cmake/Sources.cmake)
include(cmake/Unity.cmake)

# What every target of the project is built with.
add_library(kernelc_options INTERFACE)
target_include_directories(kernelc_options INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_options(kernelc_options INTERFACE
  -Wall -Wextra -Wshadow -Wno-missing-field-initializers -Werror=switch -ffp-contract=off
  $<$<BOOL:${KERNELC_WARNINGS_AS_ERRORS}>:-Werror>)
target_link_libraries(kernelc_options INTERFACE fmt::fmt)

add_subdirectory(support)
add_subdirectory(module)
add_subdirectory(cache)
add_subdirectory(dsl)
add_subdirectory(compiler)
add_subdirectory(runtime)
add_subdirectory(study)
add_subdirectory(tools)
add_subdirectory(api)
add_subdirectory(cli)
add_subdirectory(python)
include(cmake/Install.cmake)

if(KERNELC_BUILD_TESTS)
  enable_testing()
  kernelc_stop_instrumenting()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()

if(KERNELC_UNITY)
  # g++ takes each file of a unit for a header.
  target_compile_options(kernelc_options INTERFACE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  # Each of the card's arms is a program of its own.
  kernelc_unite(${PROJECT_SOURCE_DIR} EXCEPT bench/card bench/card/arms)
endif()
