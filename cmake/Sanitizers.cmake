# With KERNELC_SANITIZE, what follows is built under AddressSanitizer and UBSan.

# Later targets of this folder are compiled as in a plain build, so ccache has them already.
function(kernelc_stop_instrumenting)
  if(KERNELC_SANITIZE)
    set_property(DIRECTORY PROPERTY COMPILE_OPTIONS "")
  endif()
endfunction()

if(NOT KERNELC_SANITIZE)
  return()
endif()
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  message(FATAL_ERROR "KERNELC_SANITIZE needs Clang")
endif()

# The shared runtime, so that Python can preload it.
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libclang_rt.asan-${CMAKE_SYSTEM_PROCESSOR}.so
  OUTPUT_VARIABLE KERNELC_SANITIZER_RUNTIME OUTPUT_STRIP_TRAILING_WHITESPACE)
cmake_path(GET KERNELC_SANITIZER_RUNTIME PARENT_PATH runtime_folder)

set(KERNELC_SANITIZE_LEVEL -O1 CACHE STRING "How far instrumented code is optimised")
set(KERNELC_INSTRUMENTATION ${KERNELC_SANITIZE_LEVEL} -gline-tables-only -fno-omit-frame-pointer
  -D_GLIBCXX_ASSERTIONS -fsanitize=address,undefined -fno-sanitize-recover=all
  $<$<BOOL:${KERNELC_FUZZ}>:-fsanitize=fuzzer-no-link>)
add_compile_options(${KERNELC_INSTRUMENTATION})
# GNU's linker takes seconds over each instrumented program.
add_link_options(-fuse-ld=lld -fsanitize=address,undefined -shared-libsan LINKER:-rpath,${runtime_folder})
