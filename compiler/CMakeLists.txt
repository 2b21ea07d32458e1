add_subdirectory(toolchain)

add_library(kernelc_compiler STATIC
  compilation.cpp pipeline.cpp
  device/device_source.cpp device/kernel_resources.cpp host/lane_layout.cpp host/module_source.cpp host/module_wrapper.cpp
  ir/builder.cpp ir/dataflow.cpp ir/evaluate.cpp ir/int_range.cpp ir/interpreter.cpp ir/listing.cpp ir/op.cpp
  ir/phases.cpp ir/real_range.cpp ir/rewriter.cpp ir/signs.cpp ir/uniformity.cpp ir/verifier.cpp ir/work.cpp
  ir/extreme_trees.cpp ir/input_groups.cpp ir/leeway.cpp ir/numbering.cpp ir/root_power.cpp ir/slopes.cpp ir/timing.cpp
  lower/interface.cpp lower/lower_kernel.cpp lower/lowering.cpp lower/tables.cpp lower/views.cpp
  lower/arithmetic.cpp lower/expressions.cpp lower/flow.cpp lower/random.cpp lower/statements.cpp lower/tensor.cpp
  passes/divide_once.cpp passes/expand_extremes.cpp passes/expand_for_cpu.cpp passes/invert_roots.cpp
  passes/probe_by_bits.cpp passes/resolve_limits.cpp passes/sink.cpp
  passes/differentiate.cpp passes/mask_lanes.cpp passes/relax_rounding.cpp passes/share_work.cpp passes/simplify.cpp
  print/outlining.cpp print/detours.cpp print/device_printer.cpp print/host_printer.cpp print/printer.cpp print/strip_cuts.cpp print/strip_plan.cpp
  lower/discontinuities.cpp lower/routine.cpp lower/shadowing.cpp lower/unstored.cpp
  solve/bounds/arc.cpp solve/bounds/enclosure.cpp solve/bounds/features.cpp solve/bounds/perturbation.cpp
  solve/problem/feedback.cpp solve/problem/loops.cpp solve/control/filling.cpp solve/control/filling_pace.cpp
  solve/control/guard.cpp solve/control/own_rates.cpp
  solve/control/tolerances.cpp
  solve/control/first_step.cpp solve/control/retrace.cpp solve/control/step_control.cpp solve/control/stiffness.cpp
  solve/events/actions.cpp solve/events/event_functions.cpp solve/events/events.cpp solve/events/root_search.cpp
  solve/events/schedule.cpp solve/events/time_order.cpp solve/events/span_rounding.cpp
  solve/events/equalities.cpp solve/events/steep_rise.cpp solve/events/arrivals.cpp solve/events/sliding.cpp
  solve/problem/elimination.cpp solve/problem/sliding_field.cpp solve/problem/surfaces.cpp
  solve/integrate.cpp solve/lower_model.cpp solve/workspace.cpp
  solve/outputs/heights.cpp solve/outputs/peaks.cpp solve/outputs/saved_values.cpp
  solve/problem/ode.cpp solve/problem/structure.cpp solve/problem/switches.cpp
  solve/sensitivity/tangents.cpp
  solve/steppers/collocation.cpp solve/steppers/continuous_extension.cpp solve/steppers/interpolant.cpp
  solve/steppers/polynomial.cpp solve/steppers/rosenbrock.cpp solve/steppers/runge_kutta.cpp
  solve/steppers/sparse_lu.cpp solve/steppers/stepper.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/build_id.cpp)
kernelc_embed(kernelc_compiler kernelc::host::embedded_source ../module/abi.hpp host/lanes.inc host/memory.inc
  host/flight.inc host/persistent.inc host/rounds.inc host/sample_vectors.inc host/stepless.inc host/entry.inc)
kernelc_embed(kernelc_compiler kernelc::device::embedded_device_source ../module/abi.hpp ../module/device_abi.hpp
  device/threads.inc device/trigonometry.inc device/schedules.inc device/loop_condition.inc)
target_include_directories(kernelc_compiler SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR})
target_link_libraries(kernelc_compiler PUBLIC kernelc_module kernelc_toolchain PRIVATE kernelc_dsl)

# The cache's key must change with anything that shapes a module, released or not.
file(GLOB_RECURSE shaping_sources CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/compiler/* ${PROJECT_SOURCE_DIR}/dsl/* ${PROJECT_SOURCE_DIR}/module/* ${PROJECT_SOURCE_DIR}/support/*)
list(FILTER shaping_sources INCLUDE REGEX "\\.(cpp|hpp|inc|dsl)$")
list(FILTER shaping_sources EXCLUDE REGEX "/(build_id|embedded_source|embedded_device_source|library_source)\\.cpp$")
add_custom_command(OUTPUT build_id.cpp
  COMMAND ${CMAKE_COMMAND} "-DSOURCES=${shaping_sources}" -DOUTPUT=build_id.cpp -DRELEASE=${PROJECT_VERSION}
    "-DBUILD=${PROJECT_VERSION} ${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION} SLEEF ${sleef_VERSION}"
    -P ${PROJECT_SOURCE_DIR}/cmake/WriteBuildId.cmake
  DEPENDS ${shaping_sources} ${PROJECT_SOURCE_DIR}/cmake/WriteBuildId.cmake
  COMMENT "Hashing the compiler's sources"
  VERBATIM)
