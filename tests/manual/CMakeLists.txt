kernelc_add_pytest(manual IMPORTS babi jax nanobind numpy pandas scipy
  ENVIRONMENT KERNELC=$<TARGET_FILE:kernelc> ${package_environment})
