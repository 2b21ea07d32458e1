set(environment ${package_environment})
if(KERNELC_HAS_STAND_IN)
  list(APPEND environment KERNELC_STAND_IN=$<TARGET_FILE:kernelc_stand_in>)
endif()
kernelc_add_pytest(python IMPORTS ipykernel nanobind nbclient numba numpy pandas scipy ENVIRONMENT ${environment})
# pytest's status when it has skipped the whole file. `scripts/check-long` runs those.
set_tests_properties(python.gpu python.torch PROPERTIES SKIP_RETURN_CODE 5)
