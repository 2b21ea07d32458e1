#pragma once

#include "compiler/fit/estimate.hpp"
#include "compiler/fit/model_calls.hpp"

namespace kernelc::fit {

/// Where the searches of one sample begin.
class Starts {
 public:
  /// Needs: the fitted inputs have the values that they had before the fit.
  Starts(Algebra& algebra, ModelCalls& model, const dsl::Fit& fit, Bounds bounds);

  /// For every unknown, what the inputs or the defaults give.
  [[nodiscard]] const Vector& given() const { return given_; }
  /// Whether one of those is outside its bounds, or no value is within them. A draw that is outside is moved
  /// to the bound.
  [[nodiscard]] Term is_outside() const { return is_outside_; }
  /// Start 0 is the given one. The others are drawn from each default's distribution, or else within its
  /// bounds.
  [[nodiscard]] Vector point(Term number);

 private:
  [[nodiscard]] Term within_bounds(Term index, Term fraction) const;

  Algebra& algebra_;
  ModelCalls& model_;
  const dsl::Fit& fit_;
  Bounds bounds_;
  Vector given_;
  Term is_outside_;
};

}  // namespace kernelc::fit
