#pragma once

#include "dsl/check/reporter.hpp"
#include "dsl/program.hpp"

namespace kernelc::dsl {

/// Reports noise, a delayed value or a partial derivative that stands where it has no meaning. Any of them
/// may get there through `let`s, so this needs the whole of a model, which has no other error.
void check_placement(const Model& model, Reporter& report);

/// Whether `t0` or `t1` follows from an input, and `dt` does not.
[[nodiscard]] bool moves_end_alone(const Model& model, const Variable& input);

}  // namespace kernelc::dsl
