#include "compiler/fit/best_fit.hpp"

namespace kernelc::fit {

BestFit::BestFit(Algebra& algebra, const Search& search)
    : estimate_(algebra, search.estimate().numerics, search.estimate().point,
                search.estimate().triangle.unknowns()),
      has_converged_(algebra.cell(algebra.truth(false))) {}

// Searches that end at one optimum differ by their noise. Of those, the first that has converged stands.
void BestFit::consider(const Search& ended) {
  const Estimate& rival = ended.estimate();
  const Term margin = *estimate_.cost * 1e-9 + estimate_.cost_noise();
  const Term is_promoted = ended.has_converged() && !*has_converged_;
  const Term is_lower = *rival.cost < *estimate_.cost + select(is_promoted, margin, -margin);
  const Term wins = *rival.observations > *estimate_.observations ||
                    ((*rival.observations).is(*estimate_.observations) && is_lower);
  estimate_.assign_if(wins, rival);
  has_converged_.set_if(wins, ended.has_converged());
}

}  // namespace kernelc::fit
