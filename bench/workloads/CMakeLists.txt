add_executable(timed_kernel timed_kernel.cpp)
target_link_libraries(timed_kernel PRIVATE kernelc_study kernelc_runtime CLI11::CLI11)
