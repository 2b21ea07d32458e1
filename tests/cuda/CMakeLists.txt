kernelc_add_test(cuda
  SOURCES agreement_test.cpp caller_memory_test.cpp choice_test.cpp equations_test.cpp events_test.cpp gradients_test.cpp large_models_test.cpp loading_test.cpp records_test.cpp registers_test.cpp scheduling_test.cpp
    variants_test.cpp
  LIBRARIES kernelc_test_events kernelc_test_examples kernelc_test_gradients kernelc_test_models kernelc_test_programs ${CMAKE_DL_LIBS})
if(KERNELC_HAS_STAND_IN)
  target_compile_definitions(cuda_tests PRIVATE KERNELC_STAND_IN="$<TARGET_FILE:kernelc_stand_in>")
  add_dependencies(cuda_tests kernelc_stand_in)
else()
  target_compile_definitions(cuda_tests PRIVATE KERNELC_STAND_IN="")
endif()
set_tests_properties(cuda.agreement cuda.caller_memory cuda.choice cuda.equations cuda.events cuda.gradients cuda.records cuda.scheduling cuda.large_models cuda.loading cuda.registers cuda.variants
  PROPERTIES SKIP_REGULAR_EXPRESSION "the stand-in driver was not built")
set_tests_properties(cuda.agreement cuda.events PROPERTIES COST 100)
