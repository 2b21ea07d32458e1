#pragma once

#include "compiler/fit/triangle.hpp"
#include "module/fit.hpp"

namespace kernelc::fit {

/// A value for each unknown that is searched, and what the residuals say there. The triangle may have more
/// unknowns, which come last and are held still.
struct Estimate {
  /// With no observations.
  Estimate(Algebra& algebra, const Vector& start, std::int64_t unknowns);
  /// `epsilon` is that of the model's reals, whose rounding of the point adds to the noise.
  Estimate(Algebra& algebra, const Vector& at, Digest digest, const Algebra::Formula& elements,
           double epsilon);

  void assign_if(Term condition, const Estimate& other) const;
  /// How far the cost may be off.
  [[nodiscard]] Term cost_noise() const { return (sqrt(*cost) * 4 + *noise) * *noise; }
  /// Whether a column of `reduced`, which is this triangle with some unknowns fixed, adds nothing but
  /// rounding to those before it.
  [[nodiscard]] Term is_dependent(const Triangle& reduced, Term column) const;

  Vector point;
  Triangle triangle;
  Vector squares;  ///< of the columns' lengths
  Cell cost;
  Cell observations;
  Cell noise;  ///< how far the vector of residuals may be off
  double least_independence = 0;
};

struct Bounds {
  Vector lower;
  Vector upper;

  [[nodiscard]] Term clip(Term index, Term value) const {
    const Term raised = greater(lower[index], value);
    return lesser(upper[index], raised);
  }
};

/// An estimate's triangle, without the unknowns that no step should move.
struct FreeProblem {
  FreeProblem(Algebra& algebra, const Estimate& estimate, const Bounds& bounds);

  /// How much of the residuals' length a step could take away. It is 0 at an optimum.
  [[nodiscard]] Term offset(Algebra& algebra, std::int64_t searched) const;

  Triangle triangle;
  Cell at_bounds;  ///< how many unknowns a bound holds back
  Cell dependent;  ///< how many of the others the data cannot tell from the rest
  Cell unseen;     ///< how many of those change no residual at all
};

/// For each of the triangle's unknowns; infinite where the data do not determine it.
/// `total` is the `Digest` of all the samples for those that are held still, if there are any.
[[nodiscard]] Vector standard_errors(Algebra& algebra, const Estimate& estimate,
                                     const Algebra::Formula& total);

}  // namespace kernelc::fit
