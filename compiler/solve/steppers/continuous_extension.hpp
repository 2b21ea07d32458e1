#pragma once

#include "dsl/tableau.hpp"

namespace kernelc::solve {

/// Dense output for an explicit method, at most one order below it, so that values inside a step are as
/// accurate as the error estimate promises. It is the tableau's own if that will do. Otherwise it is derived,
/// with further stages, by bootstrapping (Enright, Jackson, Norsett and Thomsen, ACM TOMS 12 (1986) 193-218).
[[nodiscard]] dsl::DenseOutput continuous_extension(const dsl::Tableau& method);

}  // namespace kernelc::solve
