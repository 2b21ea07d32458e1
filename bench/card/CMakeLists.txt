# The card builds its C++ itself, with the peers' compiler. This target only tells scripts/lint how.
add_library(card_sources OBJECT EXCLUDE_FROM_ALL
  fp64_peak.cpp
  arms/clusters_scalar.cpp
  arms/dosing_scalar.cpp arms/epidemic_scalar.cpp arms/izhikevich_scalar.cpp arms/kepler_scalar.cpp
  arms/lorenz_scalar.cpp arms/lotka_volterra_scalar.cpp arms/oscillator_scalar.cpp arms/pleiades_scalar.cpp
  arms/untuned_scalar.cpp)
target_link_libraries(card_sources PRIVATE kernelc_options)
target_compile_options(card_sources PRIVATE -fopenmp)
find_path(ODEINT_INCLUDE_DIR boost/numeric/odeint.hpp)
if(ODEINT_INCLUDE_DIR)
  target_sources(card_sources PRIVATE arms/kepler_odeint.cpp)
endif()
find_path(CMINPACK_INCLUDE_DIR cminpack-1/cminpack.h)
if(CMINPACK_INCLUDE_DIR)
  target_sources(card_sources PRIVATE arms/pixel_minpack.cpp)
endif()
find_path(IDA_INCLUDE_DIR ida/ida.h)
if(IDA_INCLUDE_DIR)
  target_sources(card_sources PRIVATE arms/amplifier_ida.cpp arms/robertson_dae_ida.cpp)
endif()

add_custom_target(card_programs)
add_dependencies(card_programs timed_kernel)
if(TARGET robertson_bench)
  add_dependencies(card_programs robertson_bench)
endif()
