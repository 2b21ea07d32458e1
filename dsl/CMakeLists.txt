add_library(kernelc_dsl STATIC
  diagnostics.cpp expression_parser.cpp fold.cpp lexer.cpp loader.cpp number.cpp order_conditions.cpp
  parser.cpp program.cpp source.cpp token_cursor.cpp
  check/actions.cpp check/arrays.cpp check/builtins.cpp check/calls.cpp check/complex.cpp check/dense_output.cpp check/equations.cpp check/expr_factory.cpp
  check/expressions.cpp check/inputs.cpp check/items.cpp check/iteration.cpp check/kernels.cpp check/models.cpp
  check/names.cpp check/outputs.cpp check/rosenbrock.cpp check/solve_keys.cpp check/statements.cpp check/tableaux.cpp check/tables.cpp)
kernelc_embed(kernelc_dsl kernelc::dsl::library_source
  std/algebra.dsl std/complex.dsl std/maths.dsl std/sizes.dsl std/splines.dsl
  std/step_control.dsl std/tableaux.dsl std/tables.dsl)
target_link_libraries(kernelc_dsl PUBLIC kernelc_support PkgConfig::gmpxx)
if(KERNELC_SANITIZE)
  # At any level of the rest: the fuzzers' targets parse the library thousands of times.
  target_compile_options(kernelc_dsl PRIVATE -O1)
endif()
