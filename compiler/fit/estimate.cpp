#include "compiler/fit/estimate.hpp"

#include <cmath>

namespace kernelc::fit {
namespace {

/// A dependent column is a sum of earlier ones. The unknowns of all that take part are undetermined.
void mark_undetermined(Algebra& algebra, const Estimate& whole, Term column, const Vector& variances) {
  const Vector parts(algebra, variances.size());
  algebra.each(algebra.integer(0), column, [&](Term row) { parts.set(row, whole.triangle.at(row, column)); });
  whole.triangle.back_substitute(parts, column);
  const Term least = whole.squares[column] * whole.least_independence;
  algebra.each(algebra.integer(0), column, [&](Term row) {
    const Term part = parts[row];
    const Term takes_part = whole.squares[row] * part * part > least;
    variances.set(row, select(takes_part, algebra.real(infinity), variances[row]));
  });
  variances.set(column, algebra.real(infinity));
}

/// Puts what all the samples say of the unknowns that are held still in place of what this one says.
void take_total(Algebra& algebra, const Estimate& whole, const Algebra::Formula& total) {
  const std::int64_t own = whole.point.size();
  const Digest digest{whole.triangle.unknowns() - own};
  const Term first = algebra.integer(own);
  algebra.each(digest.unknowns, [&](Term row) {
    whole.squares.set(first + row, total(algebra.integer(digest.square(0)) + row));
    algebra.each(row, algebra.integer(digest.unknowns), [&](Term column) {
      whole.triangle.set(first + row, first + column,
                         total(row * algebra.integer(digest.entry(1, 0)) + column));
    });
  });
  whole.cost.set(total(algebra.integer(digest.cost())));
  const Term observations = total(algebra.integer(digest.observations()));
  whole.observations.set(observations - total(algebra.integer(digest.projected())));
}

}  // namespace

Estimate::Estimate(Algebra& algebra, const Vector& start, std::int64_t unknowns)
    : point(algebra, start.size(), start.elements()),
      triangle(algebra, unknowns),
      squares(algebra, unknowns),
      cost(algebra.cell(algebra.real(0))),
      observations(algebra.cell(algebra.real(0))),
      noise(algebra.cell(algebra.real(0))) {}

Estimate::Estimate(Algebra& algebra, const Vector& at, Digest digest, const Algebra::Formula& elements,
                   double epsilon)
    : point(algebra, at.size(), at.elements()),
      triangle(algebra, digest.unknowns, elements),
      squares(algebra, digest.unknowns,
              [&](Term column) { return elements(algebra.integer(digest.square(0)) + column); }),
      cost(algebra.cell(elements(algebra.integer(digest.cost())))),
      observations(algebra.cell(elements(algebra.integer(digest.observations())))),
      noise(algebra.cell(elements(algebra.integer(digest.noise())))) {
  const Term of_point = algebra.sum(at.size(), [&](Term index) {
    const Term rounding = at[index] * (2 * epsilon);
    return squares[index] * rounding * rounding;
  });
  noise.set(sqrt(*noise + of_point));
}

void Estimate::assign_if(Term condition, const Estimate& other) const {
  point.assign_if(condition, other.point);
  triangle.assign_if(condition, other.triangle);
  squares.assign_if(condition, other.squares);
  cost.set_if(condition, *other.cost);
  observations.set_if(condition, *other.observations);
  noise.set_if(condition, *other.noise);
}

Term Estimate::is_dependent(const Triangle& reduced, Term column) const {
  const Term least = squares[column] * (least_independence * least_independence);
  return reduced.weight(column) <= least;
}

FreeProblem::FreeProblem(Algebra& algebra, const Estimate& estimate, const Bounds& bounds)
    : triangle(estimate.triangle.clone()),
      at_bounds(algebra.cell(algebra.real(0))),
      dependent(algebra.cell(algebra.real(0))),
      unseen(algebra.cell(algebra.real(0))) {
  algebra.each(estimate.point.size(), [&](Term index) {
    const Term value = estimate.point[index];
    const Term gradient = estimate.triangle.gradient(index);
    const Term is_lowest = value <= bounds.lower[index];
    const Term is_highest = value >= bounds.upper[index];
    const Term is_held = (is_lowest && (is_highest || gradient > 0)) || (is_highest && gradient < 0);
    const Term is_dependent = estimate.is_dependent(triangle, index) && !is_held;
    at_bounds.set_if(is_held, *at_bounds + 1);
    dependent.set_if(is_dependent, *dependent + 1);
    unseen.set_if(is_dependent && estimate.squares[index].is(0), *unseen + 1);
    triangle.fix_if(is_held || is_dependent, index, algebra.real(0));
  });
}

Term FreeProblem::offset(Algebra& algebra, std::int64_t searched) const {
  return sqrt(algebra.sum(searched, [&](Term row) {
    const Term residual = triangle.residual(row);
    return triangle.weight(row) * residual * residual;
  }));
}

// The covariance is (J^T J)^-1 = U^-1 D^-1 U^-T, times the cost for each degree of freedom.
Vector standard_errors(Algebra& algebra, const Estimate& estimate, const Algebra::Formula& total) {
  const std::int64_t own = estimate.point.size();
  const std::int64_t unknowns = estimate.triangle.unknowns();
  Estimate whole(algebra, estimate.point, unknowns);
  whole.least_independence = estimate.least_independence;
  whole.assign_if(algebra.truth(true), estimate);
  const Vector variances(algebra, unknowns);
  const auto drop_if_dependent = [&](Term column) {
    const Term is_dependent = whole.is_dependent(whole.triangle, column);
    algebra.flow.branch(rarely(is_dependent), [&] { mark_undetermined(algebra, whole, column, variances); });
    whole.triangle.fix_if(is_dependent, column, algebra.real(0));
    whole.observations.set_if(!is_dependent, *whole.observations - 1);
  };
  algebra.each(own, drop_if_dependent);
  if (unknowns > own) take_total(algebra, whole, total);
  algebra.each(algebra.integer(own), algebra.integer(unknowns), drop_if_dependent);

  algebra.each(unknowns, [&](Term column) {
    const Vector inverse(algebra, unknowns,
                         [&](Term row) { return select(row.is(column), algebra.real(1), 0); });
    whole.triangle.back_substitute(inverse, column + 1);
    const Term weight = whole.triangle.weight(column);
    const Term reciprocal = select(weight > 0, weight.like(1) / weight, 0);
    algebra.each(algebra.integer(0), column + 1, [&](Term row) {
      const Term entry = inverse[row];
      variances.set(row, multiply_add(entry * reciprocal, entry, variances[row]));
    });
  });
  const Term freedom = *whole.observations;
  variances.assign([&](Term index) {
    const Term variance = variances[index];
    return select(freedom > 0 && variance < infinity, sqrt(variance) * sqrt(*whole.cost / freedom), infinity);
  });
  return variances;
}

}  // namespace kernelc::fit
