#pragma once

#include "dsl/program.hpp"
#include "module/variant.hpp"

namespace kernelc::variant {

/// Makes each kept output a real, so that it can be NaN. With `saves_at_times`, adds the array `solve.times`
/// and takes each `at` that, unless it is known only when the run has ended. `program` owns the new nodes.
/// Throws `Error` past a limit.
void vary_model(dsl::Model& model, const Variant& variant, dsl::Program& program);

}  // namespace kernelc::variant
