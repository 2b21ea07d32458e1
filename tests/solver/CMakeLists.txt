kernelc_add_test(solver
  SOURCES hard_cases_test.cpp kepler_test.cpp keys_test.cpp methods_test.cpp
  LIBRARIES kernelc_test_models kernelc_kepler_orbit)
