#pragma once

#include "compiler/fit/triangle.hpp"
#include "module/description.hpp"
#include "module/fit.hpp"

namespace kernelc::fit {

/// What limits the accuracy of a model's residuals.
struct Numerics {
  explicit Numerics(const Description& model)
      : real(model.precision == Precision::f32 ? ir::Type::f32 : ir::Type::f64),
        has_solver(!model.is_kernel) {}

  ir::Type real;
  bool has_solver;
};

/// A value for each unknown that is searched, and what the residuals say there. The triangle may have more
/// unknowns, which come last and are held still.
struct Estimate {
  /// With no observations.
  Estimate(Algebra& algebra, Numerics of_model, const Vector& start, std::int64_t unknowns);
  Estimate(Algebra& algebra, Numerics of_model, const Vector& at, DigestLayout layout,
           const Algebra::Formula& digest);

  void assign_if(Term condition, const Estimate& other) const;
  /// How far the vector of residuals may be off. The solver's part of that is only a guess, and so has a cap.
  [[nodiscard]] Term noise_up_to(Term most_from_solver) const;
  [[nodiscard]] Term cost_noise() const;
  [[nodiscard]] Term is_exact() const;
  /// About their squared length.
  [[nodiscard]] Term outputs() const { return *data + *cost; }
  /// The part of a column that must lie outside the span of the others to be more than noise.
  [[nodiscard]] Term least_independence() const;
  /// Whether a column of `reduced`, which is this triangle with some unknowns fixed, has no more than that
  /// part outside those before it.
  [[nodiscard]] Term is_dependent(const Triangle& reduced, Term column, Term least_part) const;

  Numerics numerics;
  Vector point;
  Triangle triangle;
  Vector squares;  ///< of the columns' lengths
  Cell cost;
  Cell observations;
  Cell data;   ///< their squared length
  Cell terms;  ///< the sum of the squares of each unknown times its column
  Cell rtol;
  Cell is_saturated;

 private:
  [[nodiscard]] Term rounding() const;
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
  FreeProblem(Algebra& algebra, const Estimate& estimate, const Bounds& bounds, Term least_independence);
  FreeProblem(Algebra& algebra, const Estimate& estimate, const Bounds& bounds)
      : FreeProblem(algebra, estimate, bounds, estimate.least_independence()) {}

  /// How much of the residuals' length a step could take away. It is 0 at an optimum.
  [[nodiscard]] Term offset(Algebra& algebra, std::int64_t searched) const;
  [[nodiscard]] Term has_confounded() const { return *dependent > *unseen; }

  Triangle triangle;
  Cell at_bounds;  ///< how many unknowns a bound holds back
  Cell dependent;  ///< how many of the others the data cannot tell from the rest
  Cell unseen;     ///< how many of those change no residual at all
};

/// For each of the triangle's unknowns; infinite where the data do not determine it.
/// `total` is the digest of all the samples for those that are held still, if there are any.
[[nodiscard]] Vector standard_errors(Algebra& algebra, const Estimate& estimate,
                                     const Algebra::Formula& total);

}  // namespace kernelc::fit
