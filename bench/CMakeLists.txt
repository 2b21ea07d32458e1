set(program ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/kernelc)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_library(kernelc_kepler_orbit STATIC ensemble_accuracy.cpp kepler_orbit.cpp)
target_link_libraries(kernelc_kepler_orbit PUBLIC kernelc_options)

add_executable(kepler_report kepler_report.cpp)
target_link_libraries(kepler_report PRIVATE kernelc_kepler_orbit nlohmann_json::nlohmann_json PkgConfig::libzip)

add_executable(startup_bench startup_bench.cpp)
target_link_libraries(startup_bench PRIVATE kernelc_cache kernelc_subprocess nlohmann_json::nlohmann_json)
target_compile_definitions(startup_bench PRIVATE
  KERNELC_PROGRAM="${program}"
  KERNELC_SCRATCH_CACHE="${CMAKE_CURRENT_BINARY_DIR}/startup_cache"
  KERNELC_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
add_dependencies(startup_bench kernelc)

# The scalar peer gets its best. g++ 12 makes faster code of it than Clang 19 does, so g++ builds it where
# there is one, whatever builds the rest.
set(peer_options -O3 -march=native -ffp-contract=fast -fno-math-errno)
add_library(scalar_kepler OBJECT EXCLUDE_FROM_ALL scalar_kepler.cpp)
target_include_directories(scalar_kepler PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(scalar_kepler PRIVATE ${peer_options})
find_program(KERNELC_PEER_COMPILER g++ DOC "The compiler for the benchmark's scalar C++")
if(KERNELC_PEER_COMPILER)
  set(peer ${CMAKE_CURRENT_BINARY_DIR}/scalar_kepler.o)
  add_custom_command(OUTPUT ${peer}
    COMMAND ${KERNELC_PEER_COMPILER} -std=c++20 -fPIE ${peer_options} -I${PROJECT_SOURCE_DIR}
            -c ${CMAKE_CURRENT_SOURCE_DIR}/scalar_kepler.cpp -o ${peer}
    DEPENDS scalar_kepler.cpp scalar_kepler.hpp kepler_orbit.hpp
    VERBATIM)
else()
  set(peer $<TARGET_OBJECTS:scalar_kepler>)
endif()

add_executable(kepler_bench kepler_bench.cpp ${peer})
target_link_libraries(kepler_bench PRIVATE kernelc_kepler_orbit kernelc_runtime CLI11::CLI11)
target_compile_definitions(kepler_bench PRIVATE KERNELC_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# SUNDIALS' own CMake package would ask for MPI and more. CVODE's library holds the serial and dense parts too.
find_path(CVODE_INCLUDE_DIR cvode/cvode.h)
find_library(CVODE_LIBRARY sundials_cvode)
if(CVODE_INCLUDE_DIR AND CVODE_LIBRARY)
  add_executable(robertson_bench robertson_bench.cpp robertson_cvode.cpp)
  target_include_directories(robertson_bench SYSTEM PRIVATE ${CVODE_INCLUDE_DIR})
  target_link_libraries(robertson_bench PRIVATE kernelc_runtime CLI11::CLI11 ${CVODE_LIBRARY})
  target_compile_definitions(robertson_bench PRIVATE KERNELC_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
endif()

add_subdirectory(gpu_check)
add_subdirectory(workloads)
