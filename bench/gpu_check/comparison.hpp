#pragma once

#include <map>
#include <string>

#include "runtime/model.hpp"

/// Each `require_` function throws `Error` at the first difference, naming the result and the sample.
namespace kernelc::gpu_check {

/// For each result of reals, the largest error of any element.
using OwnErrors = std::map<std::string, double>;

/// What the model's tolerances let through: how far `run` is from the same run at far tighter ones.
[[nodiscard]] OwnErrors measure_own_errors(const RunResult& run, const RunResult& accurate);

/// Statuses, ints and the end times that no `stop` decided must be equal. The devices round differently, so
/// their steps may differ, and each may be the model's own error from the truth: reals may differ by twice
/// that, and by rounding. Returns the largest share of that allowance that was used.
double require_agreement(const RunResult& gpu, const RunResult& cpu, const OwnErrors& own_errors);

/// Every result of `run` must have the bits of the first rows of `expected`, which `whose` names.
void require_same_bits(const RunResult& run, const RunResult& expected, std::string_view whose);

/// Returns the largest distance from the analytic orbits, whose `e` and `angle` are in `orbits`.
double require_analytic_orbits(const RunResult& run, const RunResult& orbits);

}  // namespace kernelc::gpu_check
