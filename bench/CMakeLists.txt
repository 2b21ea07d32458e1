set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_library(kernelc_kepler_orbit STATIC ensemble_accuracy.cpp kepler_orbit.cpp)
target_link_libraries(kernelc_kepler_orbit PUBLIC kernelc_options)

# The tests need no more than that, and times under a sanitizer would mean nothing.
if(KERNELC_SANITIZE)
  return()
endif()

add_executable(kepler_report kepler_report.cpp)
target_link_libraries(kepler_report PRIVATE kernelc_kepler_orbit nlohmann_json::nlohmann_json PkgConfig::libzip)

# SUNDIALS' own CMake package would ask for MPI and more. CVODE's library holds the serial and dense parts too.
find_path(CVODE_INCLUDE_DIR cvode/cvode.h)
find_library(CVODE_LIBRARY sundials_cvode)
if(CVODE_INCLUDE_DIR AND CVODE_LIBRARY)
  # It is shared so that the card can put one in its place, made for a faster build of SUNDIALS.
  add_library(robertson_cvode SHARED robertson_cvode.cpp)
  target_include_directories(robertson_cvode SYSTEM PRIVATE ${CVODE_INCLUDE_DIR})
  target_link_libraries(robertson_cvode PRIVATE kernelc_options ${CVODE_LIBRARY})

  add_executable(robertson_bench robertson_bench.cpp)
  target_link_libraries(robertson_bench PRIVATE kernelc_runtime CLI11::CLI11 nlohmann_json::nlohmann_json robertson_cvode)
  target_link_options(robertson_bench PRIVATE LINKER:--enable-new-dtags)
  target_compile_definitions(robertson_bench PRIVATE KERNELC_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
endif()

add_subdirectory(gpu_check)
add_subdirectory(workloads)
add_subdirectory(card)
