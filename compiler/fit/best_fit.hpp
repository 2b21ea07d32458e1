#pragma once

#include "compiler/fit/search.hpp"

namespace kernelc::fit {

/// The best end of several searches.
class BestFit {
 public:
  BestFit(Algebra& algebra, const Search& search);

  void consider(const Search& ended);
  [[nodiscard]] const Estimate& estimate() const { return estimate_; }
  [[nodiscard]] Term has_converged() const { return *has_converged_; }

 private:
  Estimate estimate_;
  Cell has_converged_;
};

}  // namespace kernelc::fit
