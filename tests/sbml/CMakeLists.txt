kernelc_add_pytest(sbml IMPORTS numpy ENVIRONMENT ${package_environment} KERNELC=$<TARGET_FILE:kernelc> ${remembering_helper})
