add_library(kernelc_test_programs STATIC expression_generator.cpp program_generator.cpp)
target_link_libraries(kernelc_test_programs PRIVATE kernelc_options)

kernelc_add_test(compiler
  SOURCES fit_test.cpp joint_access_test.cpp layout_test.cpp neon_test.cpp parts_test.cpp passes_test.cpp random_kernels_test.cpp
    random_programs_test.cpp verifier_test.cpp within_sample_test.cpp
  LIBRARIES kernelc_test_events kernelc_test_programs kernelc_subprocess)
find_program(KERNELC_QEMU_AARCH64 qemu-aarch64)
if(KERNELC_QEMU_AARCH64)
  target_compile_definitions(compiler_tests PRIVATE KERNELC_QEMU_AARCH64="${KERNELC_QEMU_AARCH64}")
endif()
set_tests_properties(compiler.neon PROPERTIES SKIP_REGULAR_EXPRESSION "qemu-aarch64 is not installed")
set_tests_properties(compiler.random_programs PROPERTIES COST 50)
