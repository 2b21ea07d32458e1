add_library(kernelc_fuzz_targets STATIC mutants.cpp targets.cpp)
target_link_libraries(kernelc_fuzz_targets PUBLIC kernelc_options
  PRIVATE kernelc_tools kernelc_compiler nlohmann_json::nlohmann_json)

kernelc_add_test(fuzz SOURCES parsers_test.cpp LIBRARIES kernelc_fuzz_targets)

if(KERNELC_SANITIZE AND KERNELC_FUZZ)
  target_compile_options(kernelc_fuzz_targets PRIVATE ${KERNELC_INSTRUMENTATION})
  foreach(name dsl csv npy description)
    add_executable(${name}_fuzzer fuzzer.cpp)
    target_compile_definitions(${name}_fuzzer PRIVATE KERNELC_FUZZ_TARGET=try_${name})
    target_link_libraries(${name}_fuzzer PRIVATE kernelc_fuzz_targets)
    # libFuzzer would put libstdc++ before the shared runtime, which must come first.
    target_link_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer -static-libsan)
    set_target_properties(${name}_fuzzer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  endforeach()
  target_sources(dsl_fuzzer PRIVATE source_mutator.cpp)
endif()
