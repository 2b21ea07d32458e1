# kernelc_embed(target namespace::function file...) compiles text files into the target. It defines
#   std::string_view namespace::function(std::string_view file_name);
# which gives a file's text by its name without the folder, and an empty view for any other name.
function(kernelc_embed target function)
  string(REGEX MATCH "^(.*)::(.*)$" _ ${function})
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${CMAKE_MATCH_2}.cpp)
  set(code "#include <string_view>\nnamespace ${CMAKE_MATCH_1} {\n")
  string(APPEND code "std::string_view ${CMAKE_MATCH_2}(std::string_view name) {\n")
  foreach(file IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH file)
    cmake_path(GET file FILENAME name)
    file(READ ${file} text)
    string(APPEND code "  if (name == \"${name}\") return R\"embedded(${text})embedded\";\n")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  endforeach()
  file(WRITE ${output}.new "${code}  return {};\n}\n}\n")
  file(COPY_FILE ${output}.new ${output} ONLY_IF_DIFFERENT)
  target_sources(${target} PRIVATE ${output})
endfunction()
