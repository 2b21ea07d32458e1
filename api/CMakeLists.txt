kernelc_list_sources(sources)
add_library(kernelc_api OBJECT ${sources})
target_include_directories(kernelc_api PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(kernelc_api PUBLIC kernelc_tools)

add_library(kernelc_library SHARED)
add_library(kernelc::kernelc ALIAS kernelc_library)
target_sources(kernelc_library PUBLIC FILE_SET HEADERS BASE_DIRS ${PROJECT_SOURCE_DIR}/include FILES
  ${PROJECT_SOURCE_DIR}/include/kernelc/arrays.hpp
  ${PROJECT_SOURCE_DIR}/include/kernelc/commands.h
  ${PROJECT_SOURCE_DIR}/include/kernelc/commands.hpp
  ${PROJECT_SOURCE_DIR}/include/kernelc/errors.hpp
  ${PROJECT_SOURCE_DIR}/include/kernelc/kernelc.h
  ${PROJECT_SOURCE_DIR}/include/kernelc/kernelc.hpp
  ${PROJECT_SOURCE_DIR}/include/kernelc/request.hpp)
target_link_libraries(kernelc_library PRIVATE kernelc_api)
target_compile_features(kernelc_library INTERFACE "$<$<BOOL:$<CXX_COMPILER_ID>>:cxx_std_20>")

# It exports the C API alone. It is never unloaded, since OpenMP's threads outlast a run.
target_link_options(kernelc_library PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-z,nodelete LINKER:--as-needed)
set_target_properties(kernelc_library PROPERTIES
  OUTPUT_NAME kernelc EXPORT_NAME kernelc SOVERSION 0
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
