#pragma once

#include "compiler/lower/evaluator.hpp"

namespace kernelc::solve {

/// Lowers a model's equations, which fill `slopes`: a place for each state. Any `x'` then has its value in
/// `moment`, which is the evaluator's environment. The constraints go to the elements that have no equation,
/// in order.
void lower_equations(const dsl::Model& model, const std::vector<lower::Place>& slopes,
                     lower::Evaluator& evaluator, lower::Environment& moment);

}  // namespace kernelc::solve
