# kernelc_list_sources(variable [EXCEPT pattern...]): the .cpp files in and below the current folder.
function(kernelc_list_sources variable)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" EXCEPT)
  file(GLOB_RECURSE sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *.cpp)
  foreach(pattern IN LISTS arg_EXCEPT)
    list(FILTER sources EXCLUDE REGEX "^${pattern}")
  endforeach()
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()
