kernelc_add_pytest(workloads IMPORTS nanobind numpy scipy
  ENVIRONMENT KERNELC=$<TARGET_FILE:kernelc> ${remembering_helper})
# Only the package takes gradients.
set_property(TEST workloads.netlist APPEND PROPERTY ENVIRONMENT ${package_environment})
