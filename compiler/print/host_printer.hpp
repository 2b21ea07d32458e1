#pragma once

#include <string>
#include <vector>

#include "compiler/sample_program.hpp"

namespace kernelc::print {

struct MathsImport {
  std::string_view function;
  ir::Type type;

  bool operator==(const MathsImport&) const = default;
};

struct HostProgram {
  /// Defines `Carried`, `Stepping`, `Scratch`, `copy_sample`, `copy_for_finish`, `swap_samples`,
  /// `prefetch_saved_values`, `prepare`, `start`, `take_steps` and `finish`, in the words of `lanes.inc`.
  /// `take_steps` takes up to `budget` steps, at least one, and says how many.
  std::string source;
  /// What it expects in each slot of `maths_table`.
  std::vector<MathsImport> maths;
  bool has_steps = true;
  bool lanes_may_wait = false;
  /// Its step stands apart or it has outlined functions, and LLVM would find little more in either.
  bool takes_few_passes = false;
  /// That can be compiled side by side (`helper_protocol.hpp`).
  std::size_t parts = 1;
};

enum class StepForm {
  inlined,
  apart,           ///< in a part of its own, which compiles sooner. It takes one vector, in a loop
  in_strips,       ///< apart too, and takes several vectors (`strip_plan.hpp`)
  in_long_strips,  ///< likewise, for a step that has independent work enough of its own
};

/// Needs: only control that all lanes share.
[[nodiscard]] HostProgram for_host(const SampleProgram& program, StepForm step_form);

}  // namespace kernelc::print
