kernelc_list_sources(sources EXCEPT mpi/component.cpp)
add_library(kernelc_study STATIC ${sources})
target_link_libraries(kernelc_study
  PUBLIC kernelc_runtime nlohmann_json::nlohmann_json PkgConfig::xxhash
  PRIVATE kernelc_parallel PkgConfig::libzip kernelc_libcsv Threads::Threads ${CMAKE_DL_LIBS})
# From its headers alone, to spare each start another shared library.
target_include_directories(kernelc_study SYSTEM PRIVATE ${TOMLPLUSPLUS_INCLUDE_DIR})

# Only a run under mpirun loads it, so nothing else needs MPI.
set(component_folder ${CMAKE_INSTALL_FULL_LIBEXECDIR}/kernelc)
cmake_path(RELATIVE_PATH component_folder BASE_DIRECTORY ${CMAKE_INSTALL_FULL_BINDIR} OUTPUT_VARIABLE from_program)
cmake_path(RELATIVE_PATH component_folder BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR} OUTPUT_VARIABLE from_library)
set_property(SOURCE mpi/join.cpp PROPERTY COMPILE_DEFINITIONS
  KERNELC_COMPONENT_FROM_PROGRAM="${from_program}" KERNELC_COMPONENT_FROM_LIBRARY="${from_library}")
if(KERNELC_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI QUIET COMPONENTS CXX)
endif()
if(KERNELC_MPI AND MPI_CXX_FOUND)
  add_library(kernelc-mpi MODULE mpi/component.cpp)
  target_link_libraries(kernelc-mpi PRIVATE kernelc_options MPI::MPI_CXX)
  target_compile_definitions(kernelc-mpi PRIVATE KERNELC_RELEASE="${PROJECT_VERSION}")
  target_link_options(kernelc-mpi PRIVATE LINKER:--as-needed)
  set_target_properties(kernelc-mpi PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
  add_dependencies(kernelc_study kernelc-mpi)
endif()
