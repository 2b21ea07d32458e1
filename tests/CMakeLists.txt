find_package(doctest REQUIRED)

add_library(kernelc_test_support STATIC support/main.cpp support/scratch_folder.cpp)
target_link_libraries(kernelc_test_support PUBLIC kernelc_options doctest::doctest)
target_compile_definitions(kernelc_test_support PUBLIC KERNELC_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

add_library(kernelc_test_models STATIC support/models.cpp)
target_link_libraries(kernelc_test_models PUBLIC kernelc_test_support kernelc_runtime)

add_library(kernelc_test_events STATIC
  support/array_updates.cpp support/default_cases.cpp support/default_event_cases.cpp support/dense_output_cases.cpp
  support/equation_cases.cpp support/hard_event_cases.cpp support/network_case.cpp support/record_cases.cpp support/two_way_case.cpp)
target_link_libraries(kernelc_test_events PUBLIC kernelc_test_models)
target_compile_options(kernelc_test_events PRIVATE -O0)

# gpu-check uses it too, so it does without doctest.
add_library(kernelc_test_examples STATIC support/examples.cpp)
target_link_libraries(kernelc_test_examples PUBLIC kernelc_runtime)

# The environment of a test that only wants the compile helper's products. A script seems idle while the real
# helper works, so the limit is on the whole time.
set(remembering_helper KERNELC_COMPILE_HELPER=${CMAKE_CURRENT_SOURCE_DIR}/support/remembering-helper
  KERNELC_REAL_HELPER=$<TARGET_FILE:kernelc-compile> KERNELC_TEST_PRODUCTS=${KERNELC_COMMON_DIR}/host_code
  KERNELC_COMPILE_TIMEOUT=600)

# kernelc_add_test(name [REAL_HELPER] SOURCES file... LIBRARIES target...): one program, and one CTest test for
# each file. REAL_HELPER is for tests of how the compile helper is found and run.
function(kernelc_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg REAL_HELPER "" "SOURCES;LIBRARIES")
  add_executable(${name}_tests ${arg_SOURCES})
  target_link_libraries(${name}_tests PRIVATE kernelc_test_support ${arg_LIBRARIES})
  # Tests spend their time in the product, so they are built for quick compiles.
  target_compile_options(${name}_tests PRIVATE -O0)
  set_target_properties(${name}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  foreach(source IN LISTS arg_SOURCES)
    if(source MATCHES "([a-z_0-9]+)_test\\.cpp$")
      add_test(NAME ${name}.${CMAKE_MATCH_1} COMMAND ${name}_tests --source-file=*/${CMAKE_MATCH_0})
      set_tests_properties(${name}.${CMAKE_MATCH_1} PROPERTIES TIMEOUT 900 FAIL_REGULAR_EXPRESSION "test cases: +0 ")
      if(NOT arg_REAL_HELPER)
        set_tests_properties(${name}.${CMAKE_MATCH_1} PROPERTIES ENVIRONMENT "${remembering_helper}")
      endif()
    endif()
  endforeach()
endfunction()

# `scripts/setup test` makes build/python. It may come after the first configuration, so nothing is cached.
find_program(test_python python3 HINTS ${PROJECT_SOURCE_DIR}/build/python/bin NO_CACHE)

# What a Python needs to import the package of this build.
set(package_environment PYTHONPATH=${PROJECT_BINARY_DIR}/site)
if(KERNELC_SANITIZE)
  list(APPEND package_environment LD_PRELOAD=${KERNELC_SANITIZER_RUNTIME} LSAN_OPTIONS=detect_leaks=0)
endif()

# kernelc_add_pytest(name IMPORTS module... [ENVIRONMENT setting...]): one CTest test for each NAME_test.py here.
# They are listed as disabled if a module is missing.
function(kernelc_add_pytest name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "IMPORTS;ENVIRONMENT")
  list(JOIN arg_IMPORTS ", " modules)
  execute_process(COMMAND ${test_python} -c "import pytest, ${modules}" RESULT_VARIABLE failure OUTPUT_QUIET ERROR_QUIET)
  file(GLOB files CONFIGURE_DEPENDS *_test.py)
  foreach(file IN LISTS files)
    string(REGEX MATCH "([a-z_0-9]+)_test\\.py$" _ ${file})
    add_test(NAME ${name}.${CMAKE_MATCH_1} COMMAND ${test_python} -B -m pytest -q ${file}
      -o "pythonpath='${PROJECT_SOURCE_DIR}' '${PROJECT_BINARY_DIR}/site'")
    set_tests_properties(${name}.${CMAKE_MATCH_1} PROPERTIES TIMEOUT 900
      ENVIRONMENT "KERNELC_VERIFY_IR=1;${arg_ENVIRONMENT}")
    if(NOT failure EQUAL 0)
      set_tests_properties(${name}.${CMAKE_MATCH_1} PROPERTIES DISABLED ON)
    endif()
  endforeach()
endfunction()

add_subdirectory(cache)
add_subdirectory(toolchain)
add_subdirectory(runtime)
add_subdirectory(study)
add_subdirectory(cli)
add_subdirectory(language)
add_subdirectory(fuzz)
add_subdirectory(compiler)
add_subdirectory(solver)
add_subdirectory(gradient)
add_subdirectory(replay)
add_subdirectory(workloads)
add_subdirectory(stand_in)
add_subdirectory(device)
add_subdirectory(cuda)
add_subdirectory(api)
add_subdirectory(studies)
add_subdirectory(sbml)
add_subdirectory(trust)
add_subdirectory(manual)
add_subdirectory(python)
# The card's tests run no C++, and programs that are built outside would need the sanitizers' runtime.
if(NOT KERNELC_SANITIZE)
  add_subdirectory(card)
  add_subdirectory(packaging)
endif()
