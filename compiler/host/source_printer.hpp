#pragma once

#include <string>
#include <vector>

#include "compiler/sample_program.hpp"
#include "dsl/operation.hpp"

namespace kernelc::host {

struct MathsImport {
  dsl::Maths function;
  ir::Type type;

  bool operator==(const MathsImport&) const = default;
};

struct PrintedProgram {
  /// Defines `Carried`, `Scratch`, `copy_sample`, `start`, `step` and `finish`, in the words of `lanes.inc`.
  std::string source;
  /// What it expects in each slot of `maths_table`.
  std::vector<MathsImport> maths;
};

/// Needs: only control that all lanes share. Of the user's text, only letters and digits of names reach the
/// source.
[[nodiscard]] PrintedProgram print_source(const SampleProgram& program);

}  // namespace kernelc::host
