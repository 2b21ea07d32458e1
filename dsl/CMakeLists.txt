kernelc_list_sources(sources)
add_library(kernelc_dsl STATIC ${sources})
kernelc_embed(kernelc_dsl kernelc::dsl::library_source
  std/algebra.dsl std/complex.dsl std/dosing.dsl std/draws.dsl std/maths.dsl std/sizes.dsl std/splines.dsl
  std/step_control.dsl std/tableaux.dsl std/tables.dsl)
target_link_libraries(kernelc_dsl PUBLIC kernelc_support PkgConfig::gmpxx)
if(KERNELC_SANITIZE)
  # At any level of the rest: the fuzzers' targets parse the library thousands of times.
  target_compile_options(kernelc_dsl PRIVATE -O1)
endif()
