#include "compiler/solve/steppers/collocation.hpp"

#include <limits>

#include "compiler/solve/steppers/polynomial.hpp"
#include "compiler/solve/steppers/stepper.hpp"

namespace kernelc::solve {
namespace {

using dsl::Coefficients;
using dsl::Number;

// The equations give the better slope where J is small, and the polynomial where it is large; the more so
// once it is corrected by the rate of its defect d. With W = M - h gamma J and r = h gamma d', this gives
// each where it is better: y' + W^-1 (r + M W^-1 (d - r)).
Tensor blended_slope(const Interpolant& path, Term t, const Tensor& y, IterationMatrix& matrix) {
  Workspace& work = path.work;
  const auto each = [&](const Elements& elements) {
    return work.tensors.generate(y.type, y.shape, elements);
  };
  const auto defect = [&](Value time, const Tensor& state) {
    const Tensor given = work.ode.right_side(time, state).slope;
    const Tensor own = work.times_mass(path.derivative(work.term(time)));
    return each([&](Value i) -> Value { return work.element(given, i) - work.element(own, i); });
  };
  const auto plus = [&work](const Tensor& sums, Term factor, const Tensor& terms) -> Elements {
    return [=, &work](Value i) -> Value {
      return fma(finite_or_zero(work.element(terms, i)), factor, work.element(sums, i));
    };
  };
  const Tensor slope = path.derivative(t);
  const Term scale = (path.t1 - path.t0) * work.real(work.ode.method().rosenbrock->gamma);
  const Tensor rates = work.ode.rate_of(t, y, slope, defect);
  const Tensor inner = work.times_mass(matrix.solve(plus(defect(t, y), -scale, rates)));
  return each(plus(slope, t.like(1), matrix.solve(plus(inner, scale, rates))));
}

/// The unknowns are the mean slopes from the step's start to each node.
class Collocation {
 public:
  Collocation(const Interpolant& guess, IterationMatrix& matrix)
      : guess_(guess),
        work_(guess.work),
        matrix_(matrix),
        gamma_(work_.ode.method().rosenbrock->gamma),
        step_(guess.t1 - guess.t0) {
    const Coefficients with_ends = chebyshev_nodes(collocation_nodes(work_.ode.method()) + 2);
    nodes_.assign(with_ends.begin() + 1, with_ends.end() - 1);
  }

  Interpolant run(int sweeps) {
    const lower::Flow::Frame frame(work_.flow);
    std::vector<Place> unknowns;
    for (const Number& node : nodes_) unknowns.push_back(work_.carry(first_guess(node)));
    const auto mean_slopes = [&] {
      std::vector<Tensor> all;
      for (const Place& unknown : unknowns) all.push_back(work_.tensors.freeze(unknown));
      return all;
    };
    // The estimate of the error meets the same faults.
    work_.flow.deferring_fault([&] {
      work_.flow.repeat(work_.build.integer(0), work_.build.integer(sweeps), sweeps == 1, [&](Value) {
        const std::vector<Tensor> better = sweep(mean_slopes());
        for (std::size_t i = 0; i < better.size(); ++i) work_.assign(unknowns[i], better[i]);
      });
    });
    return through(mean_slopes());
  }

 private:
  [[nodiscard]] Tensor combination(const Coefficients& weights, const std::vector<Tensor>& vectors) const {
    return work_.tensors.generate(guess_.y0.type, guess_.y0.shape, [&](Value i) -> Value {
      Term sum = work_.element(vectors[0], i) * work_.real(weights[0]);
      for (std::size_t k = 1; k < weights.size(); ++k)
        sum = fma(work_.element(vectors[k], i), work_.real(weights[k]), sum);
      return sum.with(Op::isolate);
    });
  }

  Tensor solved(const Tensor& vector) {
    return work_.isolated(matrix_.solve(work_.tensors.elements(vector)));
  }

  [[nodiscard]] Tensor first_guess(const Number& node) const {
    Coefficients factors = {Number(1)};
    while (factors.size() < guess_.coefficients.size())
      factors.push_back(factors.back() * (factors.size() % 2 == 1 ? Number(1) - node : node));
    return combination(factors, guess_.coefficients);
  }

  /// (M - h gamma J)^-1 (F - M y') at a node.
  Tensor filtered_defect(std::size_t node, std::vector<Tensor> mean_slopes) {
    const Number& theta = nodes_[node];
    Coefficients to_defect;
    for (std::size_t i = 0; i < nodes_.size(); ++i)
      to_defect.push_back(
          -(Number(std::int64_t{i == node}) + theta * Polynomial::lagrange(nodes_, i).derivative()(theta)));
    const Tensor y = work_.tensors.generate(guess_.y0.type, guess_.y0.shape, [&](Value i) -> Value {
      return fma(work_.element(mean_slopes[node], i), step_ * work_.real(theta), work_.element(guess_.y0, i));
    });
    const Term t = stage_time(work_, guess_.t0, guess_.t1, theta).with(Op::isolate);
    for (Tensor& slope : mean_slopes) slope = work_.times_mass(slope);
    mean_slopes.push_back(work_.ode.checked_right_side(t, y));
    to_defect.emplace_back(1);
    return solved(combination(to_defect, mean_slopes));
  }

  // With A the collocation method's matrix and W = M - h gamma J, the states gain
  //   h (gamma + W^-1 M (A - gamma)) W^-1 defects.
  // That is Newton's step both where J is small, A defects, and where it is large, -J^-1 defects.
  std::vector<Tensor> sweep(const std::vector<Tensor>& mean_slopes) {
    std::vector<Tensor> defects;
    for (std::size_t i = 0; i < nodes_.size(); ++i) defects.push_back(filtered_defect(i, mean_slopes));
    std::vector<Tensor> better;
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
      Coefficients row;
      for (std::size_t j = 0; j < nodes_.size(); ++j)
        row.push_back(Polynomial::lagrange(nodes_, j).integral()(nodes_[i]) - (i == j ? gamma_ : Number()));
      better.push_back(
          combination({Number(1), gamma_ / nodes_[i], Number(1) / nodes_[i]},
                      {mean_slopes[i], defects[i], solved(work_.times_mass(combination(row, defects)))}));
    }
    return better;
  }

  Interpolant through(std::vector<Tensor> mean_slopes) {
    Coefficients nodes = nodes_;
    nodes.emplace_back(1);
    mean_slopes.push_back(guess_.coefficients.front());
    std::vector<Coefficients> rows(nodes.size());
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      const Coefficients nested = Polynomial::lagrange(nodes, i).nested(rows.size());
      for (std::size_t k = 0; k < rows.size(); ++k) rows[k].push_back(nested[k]);
    }
    Interpolant refined = guess_;
    refined.coefficients.resize(1);
    for (const Coefficients& row : std::span(rows).subspan(1))
      refined.coefficients.push_back(combination(row, mean_slopes));
    refined.stiff_slope = [&matrix = matrix_](const Interpolant& path, Term t, const Tensor& y) {
      return blended_slope(path, t, y, matrix);
    };
    // One point must speak for the whole step, and for the polynomial's slopes too.
    constexpr double caution = 30;
    const Tensor error = estimate_error(refined, matrix_);
    refined.error = work_.tensors.generate(
        error.type, error.shape, [&](Value i) -> Value { return work_.element(error, i) * caution; });
    return refined;
  }

  const Interpolant& guess_;
  Workspace& work_;
  IterationMatrix& matrix_;
  Number gamma_;
  Term step_;
  Coefficients nodes_;
};

}  // namespace

// The point is clear of the nodes, and off the middle, where a symmetric error has no slope.
Tensor estimate_error(const Interpolant& path, IterationMatrix& matrix) {
  Workspace& work = path.work;
  const Term step = path.t1 - path.t0;
  const Term t = fma(step, 0.43, path.t0).with(Op::isolate);
  const Reading reading = work.ode.right_side(t, path.state(t));
  const Term scale =
      select(work.term(reading.fault).is(0), step * work.real(work.ode.method().rosenbrock->gamma),
             std::numeric_limits<double>::quiet_NaN());
  const Tensor own = work.times_mass(path.derivative(t));
  return work.isolated(matrix.solve([&](Value i) -> Value {
    return fma(work.element(own, i), -1, work.element(reading.slope, i)) * scale;
  }));
}

Interpolant refine_by_collocation(const Interpolant& guess, int sweeps, IterationMatrix& matrix) {
  return Collocation(guess, matrix).run(sweeps);
}

}  // namespace kernelc::solve
