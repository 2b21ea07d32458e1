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
  /// Defines `Carried`, `Stepping`, `Scratch`, `copy_sample`, `prepare`, `start`, `step` and `finish`, in the
  /// words of `lanes.inc`.
  std::string source;
  /// What it expects in each slot of `maths_table`.
  std::vector<MathsImport> maths;
  bool has_steps = true;
  /// That can be compiled side by side (`helper_protocol.hpp`).
  std::size_t parts = 1;
};

/// Needs: only control that all lanes share. A step `in_strips` takes several vectors (`strip_plan.hpp`).
[[nodiscard]] HostProgram for_host(const SampleProgram& program, bool in_strips);

}  // namespace kernelc::print
