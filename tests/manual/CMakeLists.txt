kernelc_add_pytest(manual IMPORTS babi nanobind numpy
  ENVIRONMENT KERNELC=$<TARGET_FILE:kernelc> ${package_environment})
