include(${CMAKE_CURRENT_SOURCE_DIR}/LLVMLibraries.cmake)

add_library(kernelc_subprocess STATIC subprocess.cpp)
target_link_libraries(kernelc_subprocess PUBLIC kernelc_support)

add_executable(kernelc-compile
  helper/back_end.cpp helper/clang_arguments.cpp helper/compile.cpp helper/left_out.cpp helper/link.cpp
  helper/main.cpp ../../module/isa.cpp ../../support/memory_file.cpp)
target_link_libraries(kernelc-compile PRIVATE kernelc_llvm kernelc_options Threads::Threads)
# LLVM's headers change under a sanitizer, and would not fit its libraries.
if(KERNELC_SANITIZE)
  set_target_properties(kernelc-compile PROPERTIES COMPILE_OPTIONS "" LINK_OPTIONS "")
endif()
# Each library that it loads is paid for by every cold start.
target_link_options(kernelc-compile PRIVATE LINKER:--as-needed)

add_executable(kernelc-nvrtc nvrtc_helper/main.cpp nvrtc_library.cpp)
target_link_libraries(kernelc-nvrtc PRIVATE kernelc_support ${CMAKE_DL_LIBS})
target_link_options(kernelc-nvrtc PRIVATE LINKER:--as-needed)

set(helper_folder ${CMAKE_INSTALL_FULL_LIBEXECDIR}/kernelc)
add_library(kernelc_toolchain STATIC helper_program.cpp host_toolchain.cpp nvrtc.cpp nvrtc_library.cpp
  nvrtc_places.cpp)
target_link_libraries(kernelc_toolchain PUBLIC kernelc_module PRIVATE kernelc_subprocess ${CMAKE_DL_LIBS})
cmake_path(RELATIVE_PATH helper_folder BASE_DIRECTORY ${CMAKE_INSTALL_FULL_BINDIR} OUTPUT_VARIABLE from_program)
cmake_path(RELATIVE_PATH helper_folder BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR} OUTPUT_VARIABLE from_library)
target_compile_definitions(kernelc_toolchain PRIVATE KERNELC_LLVM_VERSION="${LLVM_PACKAGE_VERSION}"
  KERNELC_HELPER_FROM_PROGRAM="${from_program}" KERNELC_HELPER_FROM_LIBRARY="${from_library}")
add_dependencies(kernelc_toolchain kernelc-compile kernelc-nvrtc)
