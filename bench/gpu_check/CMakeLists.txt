add_executable(gpu_check
  comparison.cpp example_checks.cpp findings.cpp gradient_checks.cpp graph_check.cpp kepler_timing.cpp main.cpp
  plain_kepler.cpp prepared_code.cpp sanitizer.cpp)
kernelc_embed(gpu_check kernelc::gpu_check::kernel_source plain_kepler.cu)
target_link_libraries(gpu_check PRIVATE
  kernelc_kepler_orbit kernelc_runtime kernelc_subprocess kernelc_test_examples CLI11::CLI11 nlohmann_json::nlohmann_json)
target_compile_definitions(gpu_check PRIVATE
  KERNELC_SOURCE_DIR="${PROJECT_SOURCE_DIR}" KERNELC_VERSION="${PROJECT_VERSION}")

# A bundle keeps its libraries in lib, beside bin. The old kind of run path also serves the libraries' own needs,
# and comes before LD_LIBRARY_PATH.
set_target_properties(gpu_check PROPERTIES OUTPUT_NAME gpu-check BUILD_RPATH "$ORIGIN/../lib")
target_link_options(gpu_check PRIVATE LINKER:--disable-new-dtags)

if(KERNELC_HAS_STAND_IN)
  add_test(NAME gpu_check.bundle
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/bundle_test $<TARGET_FILE:gpu_check> $<TARGET_FILE:kernelc_stand_in>)
  # It starts after cuda.agreement, whose device code it uses again.
  set_tests_properties(gpu_check.bundle PROPERTIES TIMEOUT 900 COST 10)
else()
  add_test(NAME gpu_check.bundle COMMAND ${CMAKE_COMMAND} -E echo "skipped: no stand-in")
  set_tests_properties(gpu_check.bundle PROPERTIES SKIP_REGULAR_EXPRESSION "skipped")
endif()
