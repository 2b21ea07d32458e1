#pragma once

#include "dsl/program.hpp"
#include "module/fit.hpp"

namespace kernelc::variant {

/// Looks up the plan's names, and gives the unit its `fit`. Throws `Error` for a name that cannot serve.
void add_fit(dsl::Model& model, const FitPlan& plan);
void add_fit(dsl::Kernel& kernel, const FitPlan& plan);

}  // namespace kernelc::variant
