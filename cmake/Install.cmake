# The components: `runtime` loads built modules and cached models, `tools` compiles, `development` is for
# building programs, and `mpi` is optional. No installed file holds the prefix, so the tree can be moved.

include(CMakePackageConfigHelpers)

set_target_properties(kernelc kernelc-compile kernelc-nvrtc kernelc-sbml kernelc_library PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS kernelc_library EXPORT kernelc
  LIBRARY COMPONENT runtime NAMELINK_COMPONENT development
  FILE_SET HEADERS COMPONENT development)
install(TARGETS kernelc EXPORT kernelc RUNTIME COMPONENT tools)
install(TARGETS kernelc-compile kernelc-nvrtc kernelc-sbml RUNTIME DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/kernelc COMPONENT tools)
if(TARGET kernelc-mpi)
  set_target_properties(kernelc-mpi PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS kernelc-mpi LIBRARY DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/kernelc COMPONENT mpi)
endif()

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/kernelc)
install(EXPORT kernelc NAMESPACE kernelc:: FILE kernelcTargets.cmake DESTINATION ${package_folder} COMPONENT development)
write_basic_package_version_file(${PROJECT_BINARY_DIR}/kernelcConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/kernelcConfig.cmake cmake/AddModel.cmake ${PROJECT_BINARY_DIR}/kernelcConfigVersion.cmake
  DESTINATION ${package_folder} COMPONENT development)

cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}
  OUTPUT_VARIABLE headers_from_library)
configure_file(cmake/kernelc.pc.in kernelc.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/kernelc.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT development)

install(FILES CONTRIBUTING.md TYPE DOC COMPONENT development)
install(DIRECTORY docs editors examples TYPE DOC COMPONENT development PATTERN __pycache__ EXCLUDE PATTERN build EXCLUDE)
install(FILES README.md TYPE DOC COMPONENT development)

if(PROJECT_IS_TOP_LEVEL AND NOT SKBUILD)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The kernelc developers")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Compiles a model of one sample into SIMD or CUDA code, and runs it for millions of samples.")
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
  # The MPI component is a package of its own, so that kernelc does not depend on MPI.
  set(CPACK_DEB_COMPONENT_INSTALL ON)
  foreach(component RUNTIME TOOLS DEVELOPMENT)
    set(CPACK_COMPONENT_${component}_GROUP main)
  endforeach()
  set(CPACK_DEBIAN_MAIN_PACKAGE_NAME kernelc)
  set(CPACK_DEBIAN_MAIN_PACKAGE_DEPENDS libgomp1)
  set(CPACK_DEBIAN_MPI_PACKAGE_DEPENDS "kernelc (= ${PROJECT_VERSION}), openmpi-bin")
  set(CPACK_DEBIAN_MPI_DESCRIPTION "Lets kernelc share one run among the processes of mpirun.")
  include(CPack)
endif()
