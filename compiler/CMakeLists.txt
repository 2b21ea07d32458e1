add_subdirectory(toolchain)

kernelc_list_sources(sources EXCEPT toolchain/)
add_library(kernelc_compiler STATIC ${sources} ${CMAKE_CURRENT_BINARY_DIR}/build_id.cpp)
kernelc_embed(kernelc_compiler kernelc::host::embedded_source ../module/abi.hpp host/lanes.inc host/memory.inc
  host/flight.inc host/persistent.inc host/rounds.inc host/sample_vectors.inc host/stepless.inc host/entry.inc
  host/iterations.inc host/one_by_one.inc)
kernelc_embed(kernelc_compiler kernelc::device::embedded_device_source ../module/abi.hpp ../module/device_abi.hpp
  device/threads.inc device/trigonometry.inc device/parking.inc device/schedules.inc device/loop_condition.inc)
kernelc_embed(kernelc_compiler kernelc::lower::embedded_table lower/sobol_directions.dat)
target_include_directories(kernelc_compiler SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR})
target_link_libraries(kernelc_compiler PUBLIC kernelc_module kernelc_toolchain PRIVATE kernelc_dsl kernelc_import)

# The cache's key must change with anything that shapes a module, released or not.
file(GLOB_RECURSE shaping_sources CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/compiler/* ${PROJECT_SOURCE_DIR}/dsl/* ${PROJECT_SOURCE_DIR}/module/* ${PROJECT_SOURCE_DIR}/support/*)
list(FILTER shaping_sources INCLUDE REGEX "\\.(cpp|hpp|inc|dsl|dat)$")
list(FILTER shaping_sources EXCLUDE REGEX "/(build_id|embedded_source|embedded_device_source|embedded_table|library_source)\\.cpp$")
add_custom_command(OUTPUT build_id.cpp
  COMMAND ${CMAKE_COMMAND} "-DSOURCES=${shaping_sources}" -DOUTPUT=build_id.cpp -DRELEASE=${PROJECT_VERSION}
    "-DBUILD=${PROJECT_VERSION} ${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION} SLEEF ${sleef_VERSION}"
    -P ${PROJECT_SOURCE_DIR}/cmake/WriteBuildId.cmake
  DEPENDS ${shaping_sources} ${PROJECT_SOURCE_DIR}/cmake/WriteBuildId.cmake
  COMMENT "Hashing the compiler's sources"
  VERBATIM)
