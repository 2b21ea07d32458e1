#pragma once

#include "compiler/ir/term.hpp"

namespace kernelc::ir {

/// A product in which every factor is `radicand` or its square root, and at least one is the root.
struct RootPower {
  Value radicand = Value::none;
  int exponent = 0;  ///< of the root
  int factors = 0;
};

[[nodiscard]] std::optional<RootPower> as_root_power(const Function& function, Value product);

/// What 1 must grow by to become (1 - miss)^(-exponent / 2), over `miss`. The series has as many terms as a
/// guess at 1 / sqrt needs that is right to `guessed_bits`, where `miss` is 1 - radicand * guess^2.
[[nodiscard]] Term correction_over(Term miss, int exponent, int guessed_bits);

}  // namespace kernelc::ir
