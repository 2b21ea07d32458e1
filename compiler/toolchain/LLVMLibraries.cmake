# Finds LLVM 19 or later with its Clang and LLD, and gives them as the target kernelc_llvm.
# To choose a release, set LLVM_DIR or CMAKE_PREFIX_PATH.

set(oldest_llvm 19)

# LLVM's package accepts only its exact release, so find_package cannot ask for "or later". Debian keeps
# several side by side, and an older one is often the default: point at the first complete one that will do.
file(GLOB llvm_prefixes /usr/lib/llvm-*)
list(SORT llvm_prefixes COMPARE NATURAL)
set(llvm_hints)
foreach(prefix IN LISTS llvm_prefixes)
  string(REGEX MATCH "[0-9]+$" release ${prefix})
  if(release GREATER_EQUAL oldest_llvm AND EXISTS ${prefix}/include/clang AND EXISTS ${prefix}/include/lld)
    list(APPEND llvm_hints ${prefix})
  endif()
endforeach()

find_package(LLVM CONFIG HINTS ${llvm_hints})
if(NOT LLVM_FOUND OR LLVM_VERSION_MAJOR LESS oldest_llvm)
  # Forget it, or the next configure would find the same one whatever has been installed since.
  unset(LLVM_DIR CACHE)
  message(FATAL_ERROR "kernelc needs the libraries of LLVM, Clang and LLD ${oldest_llvm} or later. "
    "Run scripts/setup, or set LLVM_DIR to the folder that holds LLVMConfig.cmake.")
endif()

# Clang's and LLD's own packages describe every tool they ship, and can fail for want of one that is not
# needed here.
add_library(kernelc_llvm INTERFACE)
foreach(name IN ITEMS clang-cpp lldELF lldCommon)
  unset(library)
  find_library(library ${name} PATHS ${LLVM_LIBRARY_DIRS} NO_DEFAULT_PATH NO_CACHE)
  if(NOT library)
    message(FATAL_ERROR "LLVM ${LLVM_PACKAGE_VERSION} has no lib${name} in ${LLVM_LIBRARY_DIRS}. "
      "Install the development files of its Clang and LLD.")
  endif()
  target_link_libraries(kernelc_llvm INTERFACE ${library})
endforeach()
target_link_libraries(kernelc_llvm INTERFACE
  LLVM $<TARGET_NAME_IF_EXISTS:ZLIB::ZLIB> $<TARGET_NAME_IF_EXISTS:zstd::libzstd_shared>)
target_include_directories(kernelc_llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
if(NOT LLVM_ENABLE_RTTI)
  target_compile_options(kernelc_llvm INTERFACE -fno-rtti)
endif()
