# A stand-in for the CUDA driver and NVRTC, which runs device source on the CPU and checks what it does.

set(cuda_roots ${KERNELC_COMMON_DIR}/nvrtc $ENV{CUDA_HOME} /usr/local/cuda)
find_library(KERNELC_REAL_NVRTC NAMES libnvrtc.so.13 libnvrtc.so.12 HINTS ${cuda_roots} PATH_SUFFIXES lib64 lib)
find_path(KERNELC_CUDA_INCLUDE_DIR cudaTypedefs.h HINTS ${cuda_roots} PATH_SUFFIXES include)
find_path(KERNELC_NVRTC_INCLUDE_DIR nvrtc.h HINTS ${cuda_roots} PATH_SUFFIXES include)

set(has_stand_in OFF)
if(KERNELC_REAL_NVRTC AND KERNELC_CUDA_INCLUDE_DIR AND KERNELC_NVRTC_INCLUDE_DIR)
  # Headers from before CUDA 12.3 have no conditional nodes.
  file(STRINGS ${KERNELC_CUDA_INCLUDE_DIR}/cudaTypedefs.h conditional_nodes REGEX "PFN_cuGraphAddNode_v12030")
  if(conditional_nodes)
    set(has_stand_in ON)
  endif()
endif()
set(KERNELC_HAS_STAND_IN ${has_stand_in} CACHE INTERNAL "Whether the stand-in CUDA driver is built")

if(NOT KERNELC_HAS_STAND_IN)
  message(STATUS "NVRTC or the headers of CUDA 12.3 or later are missing, so the CUDA tests will be skipped")
  add_test(NAME stand_in.skipped COMMAND ${CMAKE_COMMAND} -E echo "skipped: no NVRTC, or no cuda.h")
  set_tests_properties(stand_in.skipped PROPERTIES SKIP_REGULAR_EXPRESSION "skipped")
  return()
endif()

# The text that goes before device source, as one string literal.
set(shim_files shim_abi.hpp shim.inc shim_maths.inc)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${shim_files})
set(shim "")
foreach(file IN LISTS shim_files)
  file(READ ${file} text)
  string(APPEND shim "${text}")
endforeach()
set(shim_folder ${KERNELC_COMMON_DIR}/tests/stand_in)
file(CONFIGURE OUTPUT ${shim_folder}/shim_text.inc CONTENT "R\"shim(@shim@)shim\"\n" @ONLY)

add_library(kernelc_cuda_headers INTERFACE)
target_include_directories(kernelc_cuda_headers SYSTEM INTERFACE
  ${KERNELC_CUDA_INCLUDE_DIR} ${KERNELC_NVRTC_INCLUDE_DIR})

add_library(kernelc_stand_in SHARED
  context_calls.cpp cpu_build.cpp cubin.cpp device_calls.cpp entry_points.cpp fiber.cpp graph.cpp grid.cpp
  memory.cpp module.cpp nvrtc.cpp races.cpp streams.cpp)
target_include_directories(kernelc_stand_in PRIVATE ${shim_folder})
target_link_libraries(kernelc_stand_in PRIVATE kernelc_cuda_headers kernelc_cache kernelc_support ${CMAKE_DL_LIBS})
target_compile_definitions(kernelc_stand_in PRIVATE
  KERNELC_REAL_NVRTC="${KERNELC_REAL_NVRTC}"
  KERNELC_STAND_IN_COMPILER="${CMAKE_CXX_COMPILER}"
  KERNELC_STAND_IN_DEFAULT_DIR="${KERNELC_COMMON_DIR}/device_code")
# It stays loaded once opened, as a driver does, so that its counts last.
target_link_options(kernelc_stand_in PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-z,nodelete)
set_target_properties(kernelc_stand_in PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

kernelc_add_test(stand_in
  SOURCES client.cpp graph_faults_test.cpp host_faults_test.cpp kernel_faults_test.cpp
  LIBRARIES kernelc_cuda_headers Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(stand_in_tests PRIVATE KERNELC_STAND_IN_LIBRARY="$<TARGET_FILE:kernelc_stand_in>")
add_dependencies(stand_in_tests kernelc_stand_in)
