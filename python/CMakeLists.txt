# The extension module. pip builds it for a wheel, and the tests with the Python that `scripts/setup test` makes.

if(NOT SKBUILD)
  if(NOT KERNELC_BUILD_TESTS)
    return()
  endif()
  # That Python may come after the first configuration, so nothing is cached.
  find_program(Python_EXECUTABLE python3 HINTS ${PROJECT_SOURCE_DIR}/build/python/bin NO_CACHE)
  execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
    OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  if(NOT nanobind_ROOT)
    return()
  endif()
endif()
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
find_package(nanobind CONFIG REQUIRED)

if(SKBUILD_SABI_COMPONENT)
  set(abi STABLE_ABI)
endif()
nanobind_add_module(kernelc_python ${abi} NB_SUPPRESS_WARNINGS NB_DOMAIN kernelc
  arrays.cpp commands.cpp native.cpp xla_call.cpp xla_handlers.cpp)
target_link_libraries(kernelc_python PRIVATE kernelc_options kernelc::kernelc)
target_link_options(kernelc_python PRIVATE LINKER:--as-needed)
set(package ${PROJECT_BINARY_DIR}/site/kernelc)
set_target_properties(kernelc_python PROPERTIES
  OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH "$ORIGIN/${CMAKE_INSTALL_LIBDIR}")

if(SKBUILD)
  install(TARGETS kernelc_python LIBRARY DESTINATION . COMPONENT python)
else()
  # With links to the rest, build/site holds the package as a wheel lays it out.
  file(MAKE_DIRECTORY ${package})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/_kernelc_launcher ${PROJECT_BINARY_DIR}/site/_kernelc_launcher SYMBOLIC)
  file(GLOB files CONFIGURE_DEPENDS kernelc/*.py kernelc/*.pyi kernelc/py.typed)
  foreach(file IN LISTS files CMAKE_RUNTIME_OUTPUT_DIRECTORY)
    cmake_path(GET file FILENAME name)
    file(CREATE_LINK ${file} ${package}/${name} SYMBOLIC)
  endforeach()
endif()
