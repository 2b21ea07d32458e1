# kernelc_add_model(target file.dsl [NAME model] [PRECISION f64|f32] [CUDA sm_80...] [WRT input...] [MODULE_NAME name])
#
# Builds the module whenever the file or one of its imports changes, compiles it into the target, and links
# kernelc::kernelc. The target's sources can include "MODULE_NAME.h". By default that is the model's name.

cmake_policy(PUSH)
cmake_policy(VERSION 3.25)

# CMake must know the names of the files before anything is built, kernelc included.
function(_kernelc_name_in file result)
  cmake_path(GET file STEM name)
  string(MAKE_C_IDENTIFIER "${name}" name)
  if(EXISTS ${file})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
    file(READ ${file} text)
    # A name has no punctuation, and so nothing that CMake would act on. A byte order mark may come before.
    string(ASCII 239 187 191 mark)
    string(REGEX MATCHALL "[\r\n](${mark})?[ \t]*(model|kernel)[ \t]+[^\t\r\n -/:-@[-^`{-~]+" declarations "\n${text}")
    if(declarations MATCHES "^[^;]*[ \t]([^ \t;]+)$")
      set(name ${CMAKE_MATCH_1})
    endif()
  endif()
  set(${result} ${name} PARENT_SCOPE)
endfunction()

function(kernelc_add_model target file)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "NAME;PRECISION;MODULE_NAME" "CUDA;WRT")
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "kernelc_add_model does not take ${arg_UNPARSED_ARGUMENTS}")
  endif()
  cmake_path(ABSOLUTE_PATH file NORMALIZE)

  if(arg_MODULE_NAME)
    set(name ${arg_MODULE_NAME})
  elseif(arg_NAME)
    set(name ${arg_NAME})
  else()
    _kernelc_name_in(${file} name)
  endif()
  set(options --module-name ${name})
  if(arg_NAME)
    list(APPEND options --name ${arg_NAME})
  endif()
  foreach(input IN LISTS arg_WRT)
    list(APPEND options --wrt ${input})
  endforeach()
  if(arg_PRECISION)
    list(APPEND options --precision ${arg_PRECISION})
  endif()
  foreach(architecture IN LISTS arg_CUDA)
    list(APPEND options --cuda ${architecture})
  endforeach()

  set(folder ${CMAKE_CURRENT_BINARY_DIR}/kernelc_modules/${target})
  set(stem ${folder}/${name})
  if(CMAKE_C_COMPILER_LOADED)
    set(source ${stem}.module.c)
  elseif(CMAKE_CXX_COMPILER_LOADED)
    set(source ${stem}.module.cpp)
  else()
    message(FATAL_ERROR "kernelc_add_model needs the language C or CXX")
  endif()
  add_custom_command(OUTPUT ${stem}.so ${stem}.h ${stem}.toml ${source}
    COMMAND kernelc::cli build ${file} -o ${folder} --depfile ${stem}.d --as-source ${source} ${options}
    DEPENDS ${file} kernelc::cli
    DEPFILE ${stem}.d
    COMMENT "Building the kernelc module ${name}"
    VERBATIM)

  # The target may belong to another folder, which does not see the command.
  string(MAKE_C_IDENTIFIER "${name}" plain_name)
  add_custom_target(${target}_${plain_name}_module DEPENDS ${stem}.so)
  add_dependencies(${target} ${target}_${plain_name}_module)
  target_sources(${target} PRIVATE ${source})
  set_source_files_properties(${source} TARGET_DIRECTORY ${target} PROPERTIES GENERATED ON)

  # Unlike target_link_libraries, this suits a caller that uses either of its two forms.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES kernelc::kernelc)
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES "$<LINK_ONLY:kernelc::kernelc>")
  # Only quoted includes, or a model called `signal` would hide the system's header.
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:C,CXX>:-iquote${folder}>")
  target_include_directories(${target} PRIVATE "$<$<NOT:$<COMPILE_LANGUAGE:C,CXX>>:${folder}>")
endfunction()

cmake_policy(POP)
