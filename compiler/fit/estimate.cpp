#include "compiler/fit/estimate.hpp"

#include <cmath>

namespace kernelc::fit {
namespace {

double epsilon_of(ir::Type real) {
  return real == ir::Type::f32 ? std::numeric_limits<float>::epsilon()
                               : std::numeric_limits<double>::epsilon();
}

/// A dependent column is a sum of earlier ones. The unknowns of all that take part are undetermined.
void mark_undetermined(Algebra& algebra, const Estimate& whole, Term column, const Vector& variances) {
  const Vector parts(algebra, variances.size());
  algebra.each(algebra.integer(0), column, [&](Term row) { parts.set(row, whole.triangle.at(row, column)); });
  whole.triangle.back_substitute(parts, column);
  const Term least = whole.squares[column] * whole.least_independence();
  algebra.each(algebra.integer(0), column, [&](Term row) {
    const Term part = parts[row];
    const Term takes_part = whole.squares[row] * part * part > least;
    variances.set(row, select(takes_part, algebra.real(infinity), variances[row]));
  });
  variances.set(column, algebra.real(infinity));
}

/// Puts what all the samples say of the unknowns that are held still in place of what this one says.
void take_total(Algebra& algebra, const Estimate& whole, const Cell& freedom, const Algebra::Formula& total) {
  const std::int64_t own = whole.point.size();
  const DigestLayout layout{whole.triangle.unknowns() - own};
  const Term first = algebra.integer(own);
  algebra.each(layout.unknowns, [&](Term row) {
    whole.squares.set(first + row, total(algebra.integer(layout.square(0)) + row));
    algebra.each(row, algebra.integer(layout.unknowns), [&](Term column) {
      whole.triangle.set(first + row, first + column,
                         total(row * algebra.integer(layout.entry(1, 0)) + column));
    });
  });
  whole.cost.set(total(algebra.integer(layout.cost())));
  const Term observations = total(algebra.integer(layout.observations()));
  freedom.set(observations - total(algebra.integer(layout.projected())));
}

}  // namespace

Estimate::Estimate(Algebra& algebra, Numerics of_model, const Vector& start, std::int64_t unknowns)
    : numerics(of_model),
      point(algebra, start.size(), start.elements()),
      triangle(algebra, unknowns),
      squares(algebra, unknowns),
      cost(algebra.cell(algebra.real(0))),
      observations(algebra.cell(algebra.real(0))),
      data(algebra.cell(algebra.real(0))),
      terms(algebra.cell(algebra.real(0))),
      rtol(algebra.cell(algebra.real(0))),
      is_saturated(algebra.cell(algebra.truth(false))) {}

Estimate::Estimate(Algebra& algebra, Numerics of_model, const Vector& at, DigestLayout layout,
                   const Algebra::Formula& digest)
    : Estimate(algebra, of_model, at, layout.unknowns) {
  const auto field = [&](std::int64_t position) { return digest(algebra.integer(position)); };
  triangle.entries().assign(digest);
  squares.assign([&](Term column) { return digest(algebra.integer(layout.square(0)) + column); });
  cost.set(field(layout.cost()));
  observations.set(field(layout.observations()));
  data.set(field(layout.data()));
  const Term own_terms = algebra.sum(at.size(), [&](Term index) {
    const Term value = at[index];
    return squares[index] * value * value;
  });
  terms.set(own_terms + field(layout.terms()));
  rtol.set(field(layout.tolerances()) / *observations);
  is_saturated.set(field(layout.saturated()) > 0);
}

void Estimate::assign_if(Term condition, const Estimate& other) const {
  point.assign_if(condition, other.point);
  triangle.assign_if(condition, other.triangle);
  squares.assign_if(condition, other.squares);
  for (const auto cell : {&Estimate::cost, &Estimate::observations, &Estimate::data, &Estimate::terms,
                          &Estimate::rtol, &Estimate::is_saturated})
    (this->*cell).set_if(condition, *(other.*cell));
}

Term Estimate::rounding() const { return sqrt(outputs() + *terms) * (2 * epsilon_of(numerics.real)); }

// Terms that cancel can make the rounding as large as the data.
Term Estimate::is_exact() const {
  return sqrt(*cost) <= rounding() && (*cost <= *data * 1e-6 || (*data).is(0));
}

// A solver's errors are mostly far below its tolerance, and change smoothly besides. Those in a part of the
// outputs that no unknown moves do not change at all.
Term Estimate::noise_up_to(Term most_from_solver) const {
  if (!numerics.has_solver) return rounding();
  const Term accuracy = greater(*rtol, 1000 * epsilon_of(numerics.real)) * 0.01;
  return rounding() + lesser(sqrt(lesser(outputs(), *terms)) * accuracy, most_from_solver);
}

Term Estimate::cost_noise() const {
  const Term noise = noise_up_to(sqrt(*cost) * 1e-3);
  return (sqrt(*cost) * 4 + noise) * noise;
}

Term Estimate::least_independence() const {
  const Term of_rounding = (*cost).like(numerics.real == ir::Type::f32 ? 1e-5 : 1e-12);
  return numerics.has_solver ? greater(lesser(*rtol * 10, 1e-4), of_rounding) : of_rounding;
}

Term Estimate::is_dependent(const Triangle& reduced, Term column, Term least_part) const {
  const Term least = squares[column] * square(least_part);
  return reduced.weight(column) <= least;
}

FreeProblem::FreeProblem(Algebra& algebra, const Estimate& estimate, const Bounds& bounds,
                         Term least_independence)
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
    const Term is_dependent = estimate.is_dependent(triangle, index, least_independence) && !is_held;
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
  const Estimate whole(algebra, estimate.numerics, estimate.point, unknowns);
  whole.assign_if(algebra.truth(true), estimate);
  const Vector variances(algebra, unknowns);
  const Cell freedom = algebra.cell(*estimate.observations);
  const auto drop_if_dependent = [&](Term column) {
    const Term is_dependent = whole.is_dependent(whole.triangle, column, whole.least_independence());
    algebra.flow.branch(rarely(is_dependent), [&] { mark_undetermined(algebra, whole, column, variances); });
    whole.triangle.fix_if(is_dependent, column, algebra.real(0));
    freedom.set_if(!is_dependent, *freedom - 1);
  };
  algebra.each(own, drop_if_dependent);
  if (unknowns > own) take_total(algebra, whole, freedom, total);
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
  variances.assign([&](Term index) {
    const Term variance = variances[index];
    return select(*freedom > 0 && variance < infinity, sqrt(variance) * sqrt(*whole.cost / *freedom),
                  infinity);
  });
  return variances;
}

}  // namespace kernelc::fit
