# `scripts/setup test` makes build/python. It may come after the first configuration, so nothing is cached.
find_program(test_python python3 HINTS ${PROJECT_SOURCE_DIR}/build/python/bin NO_CACHE)
execute_process(COMMAND ${test_python} -c "import numpy, pytest, scipy"
  RESULT_VARIABLE import_failure OUTPUT_QUIET ERROR_QUIET)

foreach(name escape examples overlap resonator spline tables xray)
  add_test(NAME workloads.${name} COMMAND ${test_python} -B -m pytest -q ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.py)
  set_tests_properties(workloads.${name} PROPERTIES TIMEOUT 900 ENVIRONMENT KERNELC=$<TARGET_FILE:kernelc>)
  if(NOT import_failure EQUAL 0)
    set_tests_properties(workloads.${name} PROPERTIES DISABLED ON)
  endif()
endforeach()
