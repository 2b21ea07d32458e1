#pragma once

#include "compiler/lower/interface.hpp"

namespace kernelc::fit {

/// Results that only the fit around the model sees: the digest of all its unknowns, the cost alone, and the
/// value that a fitted input has before the fit.
inline constexpr const char* digest_result = "fit digest";
inline constexpr const char* cost_result = "fit cost";
inline std::string start_result(const std::string& input) { return "start of " + input; }

using ValueOf = std::function<lower::Tensor(const dsl::Variable&)>;

/// Compares the outputs with their data, and writes the digest and the cost. `rtol` is the solver's, or 0.
/// Throws `Error` if their shapes differ.
void write_residuals(const dsl::Fit& fit, lower::Lowering& lowering, lower::Interface& interface,
                     const ValueOf& value_of, ir::Value rtol);

}  // namespace kernelc::fit
