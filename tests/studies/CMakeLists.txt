set(environment KERNELC=$<TARGET_FILE:kernelc> ${remembering_helper})
if(KERNELC_HAS_STAND_IN)
  list(APPEND environment KERNELC_STAND_IN=$<TARGET_FILE:kernelc_stand_in>)
endif()
kernelc_add_pytest(studies IMPORTS numpy ENVIRONMENT ${environment})
# Open MPI's plug-ins leak, and are unloaded before a suppression could name them.
set_property(TEST studies.mpi APPEND PROPERTY ENVIRONMENT LSAN_OPTIONS=detect_leaks=0)
