#include "compiler/solve/steppers/rosenbrock.hpp"

#include <algorithm>

#include "compiler/solve/steppers/collocation.hpp"
#include "compiler/solve/steppers/polynomial.hpp"

namespace kernelc::solve {
namespace {

/// The tableau's stages u, each kept as v = u / gamma. Nothing is then divided by the step:
///   (I - h gamma J) v[i] = h f + gamma coupling[i] . v + drift[i] h^2 df/dt
class TransformedStages {
 public:
  TransformedStages(lower::Lowering& lowering, dsl::Number gamma)
      : lowering_(&lowering), gamma_(std::move(gamma)) {}

  void add(Values stage) { stages_.push_back(std::move(stage)); }

  /// `sums + weights . u`, with `Value::none` for 0. The newest stage comes last, so the rest need not wait
  /// for it, and rows that begin alike share their work.
  [[nodiscard]] Values combine(const dsl::Coefficients& weights, Values sums) const {
    ir::Builder& build = lowering_->build;
    for (std::size_t stage = 0; stage < weights.size(); ++stage) {
      if (weights[stage].value == 0) continue;
      const Value weight = lowering_->constant(dsl::Kind::real, weights[stage] * gamma_);
      for (std::size_t i = 0; i < sums.size(); ++i) {
        sums[i] = sums[i] == Value::none ? build(Op::multiply, stages_[stage][i], weight)
                                         : build(Op::fma, stages_[stage][i], weight, sums[i]);
      }
    }
    return sums;
  }

  /// `start + weights . u`, rounded only once at the size of `start`.
  [[nodiscard]] Tensor advance(Tensor start, const dsl::Coefficients& weights) const {
    const Values changes = combine(weights, Values(start.elements.size(), Value::none));
    for (std::size_t i = 0; i < changes.size(); ++i) {
      if (changes[i] != Value::none)
        start.elements[i] = lowering_->build(Op::add, start.elements[i], changes[i]);
    }
    return start;
  }

 private:
  lower::Lowering* lowering_;
  dsl::Number gamma_;
  std::vector<Values> stages_;
};

/// How fast f changes as one element of the state moves, with time held still.
Values jacobian_column(Ode& ode, Term t, const Tensor& y, Term index) {
  Tensor unit{y.type, y.shape};
  for (std::int64_t i = 0; i < y.size(); ++i)
    unit.elements.push_back(select(index.is(static_cast<double>(i)), t.like(1), 0));
  return ode.rates(
      t, y, unit, [&](Value, const Tensor& moving) { return ode.read(t, moving).slope.elements; }, true);
}

class RosenbrockStep : public Step {
 public:
  RosenbrockStep(Workspace& work, const Point& start, Term t_next)
      : work_(work),
        method_(work.ode.method()),
        start_(start),
        t_next_(t_next),
        linear_(work.ode.linearise(start.t, start.y)),
        matrix_(
            work.flow, work.ode.size(), linear_.by_state,
            [&](Term index) { return jacobian_column(work.ode, start.t, start.y, index); },
            (t_next - start.t) * work.real(method_.rosenbrock->gamma)),
        stages_(work.lowering, method_.rosenbrock->gamma) {
    for (std::size_t stage = 0; stage < method_.a.size(); ++stage)
      stages_.add(matrix_.solve(right_side(stage)));
    solution = stages_.advance(start.y, method_.solution.b);
  }

  std::vector<Tensor> errors() override {
    std::vector<Tensor> estimates;
    for (const std::optional<dsl::Weights>& other : {method_.embedded, method_.low}) {
      if (!other) continue;
      dsl::Coefficients differences;
      for (std::size_t stage = 0; stage < other->b.size(); ++stage)
        differences.push_back(method_.solution.b[stage] - other->b[stage]);
      estimates.push_back({solution.type, solution.shape, stages_.combine(differences, zeros())});
    }
    return estimates;
  }

  Interpolant interpolate(const std::optional<Tensor>& /*end_slope*/) override {
    const int missing_orders = method_.solution.order - (method_.dense ? method_.dense->order : 1);
    return refine_by_collocation(by_dense_weights(), std::max(missing_orders, 1), matrix_);
  }

  std::optional<Interpolant> sketch() override {
    Interpolant path = by_dense_weights().bare();
    path.error = estimate_error(path, matrix_);
    return path;
  }

  Slopes slopes_at_ends() override {
    const Interpolant path = by_dense_weights();
    return {path.derivative(path.t0), path.derivative(path.t1)};
  }

  Tensor effect_of(const Tensor& change) override {
    Values finite;
    for (const Value element : change.elements)
      finite.push_back(finite_or_zero(work_.term(element).with(Op::isolate)));
    return {change.type, change.shape, matrix_.solve(finite)};
  }

 private:
  // With none, it is the straight line.
  Interpolant by_dense_weights() {
    std::vector<dsl::Coefficients> rows(method_.dense ? method_.dense->degree() : 1);
    for (std::size_t stage = 0; method_.dense && stage < method_.a.size(); ++stage) {
      const dsl::Coefficients nested = Polynomial(method_.dense->b[stage]).nested(rows.size());
      for (std::size_t k = 0; k < rows.size(); ++k) rows[k].push_back(nested[k]);
    }
    rows.front() = method_.solution.b;

    Interpolant guess{work_, start_.t, t_next_, start_.y, solution};
    const Term per_step = t_next_.like(1) / (t_next_ - start_.t);
    for (const dsl::Coefficients& row : rows) {
      Tensor slope{solution.type, solution.shape, stages_.combine(row, zeros())};
      for (Value& element : slope.elements)
        element =
            element == Value::none ? per_step.like(0) : work_.term(element).with(Op::isolate) * per_step;
      guess.coefficients.push_back(slope);
    }
    return guess;
  }

  [[nodiscard]] Values zeros() const { return Values(start_.y.elements.size(), Value::none); }

  Values right_side(std::size_t stage) {
    const dsl::Rosenbrock& rosenbrock = *method_.rosenbrock;
    const Term step = t_next_ - start_.t;
    const Term time = stage_time(work_, start_.t, t_next_, method_.c[stage]);
    const bool is_at_start =
        std::ranges::all_of(method_.a[stage], [](const dsl::Number& weight) { return weight.value == 0; });
    const Tensor f =
        is_at_start ? start_.slope : work_.ode.derivative(time, stages_.advance(start_.y, method_.a[stage]));

    Values side = zeros();
    for (std::size_t i = 0; rosenbrock.drift[stage].value != 0 && i < side.size(); ++i) {
      if (linear_.by_time[i] == Value::none) continue;
      side[i] =
          step * finite_or_zero(work_.term(linear_.by_time[i])) * step * work_.real(rosenbrock.drift[stage]);
    }
    side = stages_.combine(rosenbrock.coupling[stage], std::move(side));
    for (std::size_t i = 0; i < side.size(); ++i) {
      const Term slope = work_.term(f.elements[i]);
      side[i] = side[i] == Value::none ? step * slope : fma(step, slope, work_.term(side[i]));
    }
    return side;
  }

  Workspace& work_;
  const dsl::Tableau& method_;
  Point start_;
  Term t_next_;
  Linearisation linear_;
  SparseLu matrix_;
  TransformedStages stages_;
};

class RosenbrockStepper : public Stepper {
 public:
  RosenbrockStepper(Workspace& workspace, bool reads_ends) : Stepper(workspace, reads_ends) {}

  [[nodiscard]] bool checks_interpolants() override { return true; }

 private:
  [[nodiscard]] std::unique_ptr<Step> step_from(const Point& start, Term t_next) override {
    return std::make_unique<RosenbrockStep>(work, start, t_next);
  }
};

}  // namespace

std::unique_ptr<Stepper> make_rosenbrock(Workspace& work, bool reads_ends) {
  return std::make_unique<RosenbrockStepper>(work, reads_ends);
}

}  // namespace kernelc::solve
