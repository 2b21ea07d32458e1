# It links the shared library, so it can do nothing that the public API cannot.
kernelc_list_sources(sources)
add_executable(kernelc ${sources})
add_executable(kernelc::cli ALIAS kernelc)
target_link_libraries(kernelc PRIVATE kernelc::kernelc kernelc_support CLI11::CLI11)
set(library_folder ${CMAKE_INSTALL_FULL_LIBDIR})
cmake_path(RELATIVE_PATH library_folder BASE_DIRECTORY ${CMAKE_INSTALL_FULL_BINDIR})
# One path serves the build and the installed tree. CMake would pad the former with an empty entry, which
# means the current folder.
set_target_properties(kernelc PROPERTIES
  EXPORT_NAME cli INSTALL_RPATH "$ORIGIN/${library_folder};$ORIGIN/../lib" BUILD_WITH_INSTALL_RPATH ON)
