add_library(kernelc_test_gradients STATIC model_generator.cpp vjp_cases.cpp)
target_link_libraries(kernelc_test_gradients PUBLIC kernelc_test_models)
target_compile_options(kernelc_test_gradients PRIVATE -O0)

kernelc_add_test(gradient
  SOURCES against_diff_test.cpp kernels_test.cpp models_test.cpp sums_test.cpp
  LIBRARIES kernelc_test_gradients kernelc_test_programs)
