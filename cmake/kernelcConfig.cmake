# Gives the library kernelc::kernelc, the program kernelc::cli, and the function kernelc_add_model.
include("${CMAKE_CURRENT_LIST_DIR}/kernelcTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/AddModel.cmake")
