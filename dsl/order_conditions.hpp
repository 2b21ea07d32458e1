#pragma once

#include <vector>

#include "dsl/tableau.hpp"

namespace kernelc::dsl {

struct OrderProof {
  int order_reached = 0;
  double residual = 0;  ///< of the first condition that fails, or else the largest
};

/// Tests Butcher's conditions, one for each rooted tree with up to `weights.order` nodes. Fractions must meet
/// them exactly; rounded coefficients, to within what their radii allow.
[[nodiscard]] OrderProof prove_order(const std::vector<Coefficients>& a, const Weights& weights);

}  // namespace kernelc::dsl
