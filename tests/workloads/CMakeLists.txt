kernelc_add_pytest(workloads IMPORTS numpy scipy ENVIRONMENT KERNELC=$<TARGET_FILE:kernelc> ${remembering_helper})
