kernelc_add_test(language
  SOURCES diagnostics_test.cpp draws_test.cpp imports_test.cpp maths_test.cpp number_test.cpp values_test.cpp
  LIBRARIES kernelc_test_models kernelc_dsl)
