#pragma once

#include "dsl/tableau.hpp"

namespace kernelc::dsl {

struct OrderProof {
  int order_reached = 0;
  double residual = 0;  ///< of the first condition that fails, or else the largest
};

/// Tests Butcher's conditions, one for each rooted tree with up to `weights.order` nodes. Fractions must meet
/// them exactly; rounded coefficients, to within what their radii allow.
[[nodiscard]] OrderProof prove_order(const Tableau& tableau, const Weights& weights);

/// Likewise at every fraction theta of the step, where the condition of a tree with n nodes has the factor
/// theta^n (Hairer, Norsett and Wanner, Solving Ordinary Differential Equations I, section II.6).
[[nodiscard]] OrderProof prove_order(const Tableau& tableau, const DenseOutput& dense);

/// Turns weights on a Rosenbrock method's transformed stages into weights on its slopes, in which the order
/// conditions are stated.
[[nodiscard]] Coefficients untransformed(Coefficients weights, const Rosenbrock& method);

}  // namespace kernelc::dsl
