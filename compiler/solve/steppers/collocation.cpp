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

/// A vector for each node. Large ones lie end to end in a buffer, so that a loop can run over the nodes.
class NodeVectors {
 public:
  NodeVectors(Workspace& work, const Tensor& example, std::size_t nodes)
      : work_(work), size_(example.size()) {
    if (example.stored) {
      places_ = {work.tensors.allocate_buffer(example.type, {static_cast<std::int64_t>(nodes) * size_})};
    }
    while (!example.stored && places_.size() < nodes)
      places_.push_back(work.tensors.allocate(example.type, example.shape));
  }

  [[nodiscard]] Term at(Value node, Value i) const { return work_.element(place(node), position(node, i)); }
  [[nodiscard]] Term at(std::size_t node, Value i) const {
    return at(work_.build.integer(static_cast<std::int64_t>(node)), i);
  }
  void assign(Value node, const Elements& elements) const {
    work_.tensors.for_each(
        size_, [&](Value i) { work_.tensors.write(place(node), position(node, i), elements(i)); });
  }

 private:
  [[nodiscard]] const Place& place(Value node) const {
    return places_[places_[0].stored ? 0 : work_.build.known(node)->bits];
  }
  [[nodiscard]] Value position(Value node, Value i) const {
    return places_[0].stored ? work_.term(node) * static_cast<double>(size_) + work_.term(i) : i;
  }

  Workspace& work_;
  std::int64_t size_;
  std::vector<Place> places_;
};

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
    const NodeVectors mean_slopes(work_, guess_.y0, nodes_.size());
    for_each_node([&](Value node) { mean_slopes.assign(node, first_guess(node)); });
    // The estimate of the error meets the same faults.
    work_.flow.deferring_fault([&] {
      work_.flow.repeat(work_.build.integer(0), work_.build.integer(sweeps), sweeps == 1,
                        [&](Value) { sweep(mean_slopes); });
    });
    return through(mean_slopes);
  }

 private:
  using Terms = std::function<Term(std::size_t which, Value position)>;

  void for_each_node(const std::function<void(Value node)>& action) {
    work_.flow.repeat(work_.build.integer(0), work_.build.integer(std::ssize(nodes_)), !guess_.y0.stored,
                      action);
  }

  /// The numbers that `of` gives for that node.
  [[nodiscard]] std::vector<Term> weights_at(Value node,
                                             const std::function<Coefficients(std::size_t)>& of) const {
    std::vector<Tensor> by_node;
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
      const Coefficients own = of(i);
      by_node.resize(own.size(), {guess_.y0.type, {std::ssize(nodes_)}});
      for (std::size_t k = 0; k < own.size(); ++k) by_node[k].elements.push_back(work_.real(own[k]));
    }
    std::vector<Term> weights;
    for (const Tensor& numbers : by_node) weights.push_back(work_.element(numbers, node));
    return weights;
  }

  [[nodiscard]] static Elements combination(std::vector<Term> weights, Terms terms) {
    return [weights = std::move(weights), terms = std::move(terms)](Value i) -> Value {
      Term sum = terms(0, i) * weights[0];
      for (std::size_t k = 1; k < weights.size(); ++k) sum = fma(terms(k, i), weights[k], sum);
      return sum.with(Op::isolate);
    };
  }

  [[nodiscard]] Tensor each(const Elements& elements) const {
    return work_.tensors.generate(guess_.y0.type, guess_.y0.shape, elements);
  }

  [[nodiscard]] Term times_mass(Term element, Value position) const {
    return select(!work_.ode.is_algebraic(position), element, 0);
  }

  void solve_at_each_node(const std::function<Elements(Value node)>& right_side,
                          const std::function<void(Value node, const Elements& solution)>& take) {
    const auto take_isolated = [&](Value node, const Elements& solution) {
      take(node, [&](Value i) -> Value { return work_.term(solution(i)).with(Op::isolate); });
    };
    matrix_.solve_each({std::ssize(nodes_), right_side, take_isolated});
  }

  [[nodiscard]] Elements first_guess(Value node) const {
    const auto factors_at = [&](std::size_t i) {
      Coefficients factors = {Number(1)};
      while (factors.size() < guess_.coefficients.size())
        factors.push_back(factors.back() * (factors.size() % 2 == 1 ? Number(1) - nodes_[i] : nodes_[i]));
      return factors;
    };
    return combination(weights_at(node, factors_at),
                       [this](std::size_t k, Value i) { return work_.element(guess_.coefficients[k], i); });
  }

  /// F - M y' at a node.
  Elements defect(Value node, const NodeVectors& mean_slopes) {
    const auto to_defect = [&](std::size_t own) {
      Coefficients row;
      for (std::size_t i = 0; i < nodes_.size(); ++i) {
        row.push_back(-(Number(std::int64_t{i == own}) +
                        nodes_[own] * Polynomial::lagrange(nodes_, i).derivative()(nodes_[own])));
      }
      row.emplace_back(1);
      return row;
    };
    const Term theta = weights_at(node, [&](std::size_t i) { return Coefficients{nodes_[i]}; })[0];
    const Tensor y = each([&](Value i) -> Value {
      return fma(mean_slopes.at(node, i), step_ * theta, work_.element(guess_.y0, i));
    });
    const Tensor given = work_.ode.checked_right_side(fma(step_, theta, guess_.t0).with(Op::isolate), y);
    return combination(weights_at(node, to_defect), [this, &mean_slopes, given](std::size_t k, Value i) {
      return k < nodes_.size() ? times_mass(mean_slopes.at(k, i), i) : work_.element(given, i);
    });
  }

  // With A the collocation method's matrix and W = M - h gamma J, the states gain
  //   h (gamma + W^-1 M (A - gamma)) W^-1 defects.
  // That is Newton's step both where J is small, A defects, and where it is large, -J^-1 defects.
  void sweep(const NodeVectors& mean_slopes) {
    const NodeVectors defects(work_, guess_.y0, nodes_.size());
    solve_at_each_node([&](Value node) { return defect(node, mean_slopes); },
                       [&](Value node, const Elements& filtered) { defects.assign(node, filtered); });
    const auto row_at = [&](std::size_t i) {
      Coefficients row;
      for (std::size_t j = 0; j < nodes_.size(); ++j)
        row.push_back(Polynomial::lagrange(nodes_, j).integral()(nodes_[i]) - (i == j ? gamma_ : Number()));
      return row;
    };
    const auto gains_at = [&](std::size_t i) {
      return Coefficients{Number(1), gamma_ / nodes_[i], Number(1) / nodes_[i]};
    };
    const auto coupled = [&](Value node) -> Elements {
      const Elements sum =
          combination(weights_at(node, row_at), [&](std::size_t k, Value i) { return defects.at(k, i); });
      return [this, sum](Value i) -> Value { return times_mass(work_.term(sum(i)), i); };
    };
    solve_at_each_node(coupled, [&](Value node, const Elements& damped) {
      mean_slopes.assign(node, combination(weights_at(node, gains_at), [&](std::size_t k, Value i) {
                           return k < 2 ? (k == 0 ? mean_slopes : defects).at(node, i)
                                        : work_.term(damped(i));
                         }));
    });
  }

  Interpolant through(const NodeVectors& mean_slopes) {
    Coefficients nodes = nodes_;
    nodes.emplace_back(1);
    std::vector<std::vector<Term>> rows(nodes.size());
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      const Coefficients nested = Polynomial::lagrange(nodes, i).nested(rows.size());
      for (std::size_t k = 0; k < rows.size(); ++k) rows[k].push_back(work_.real(nested[k]));
    }
    Interpolant refined = guess_;
    refined.coefficients.resize(1);
    const auto mean_slope = [&](std::size_t k, Value i) {
      return k < nodes_.size() ? mean_slopes.at(k, i) : work_.element(guess_.coefficients.front(), i);
    };
    for (const std::vector<Term>& row : std::span(rows).subspan(1))
      refined.coefficients.push_back(each(combination(row, mean_slope)));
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
