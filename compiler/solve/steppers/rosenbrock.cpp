#include "compiler/solve/steppers/rosenbrock.hpp"

#include <algorithm>

#include "compiler/solve/steppers/collocation.hpp"
#include "compiler/solve/steppers/polynomial.hpp"

namespace kernelc::solve {
namespace {

/// The tableau's stages u, each kept as v = u / gamma. Nothing is then divided by the step:
///   (M - h gamma J) v[i] = h F + gamma M coupling[i] . v + drift[i] h^2 dF/dt
class TransformedStages {
 public:
  TransformedStages(Workspace& work, dsl::Number gamma) : work_(work), gamma_(std::move(gamma)) {}

  void add(Tensor stage) { stages_.push_back(std::move(stage)); }

  /// An element of `sum + weights . u`, or nothing for 0. The newest stage comes last, so the rest need not
  /// wait for it, and rows that begin alike share their work.
  [[nodiscard]] std::optional<Term> combine(const dsl::Coefficients& weights, Value position,
                                            std::optional<Term> sum = {}) const {
    for (std::size_t stage = 0; stage < weights.size(); ++stage) {
      if (weights[stage].value == 0) continue;
      const Term element = work_.element(stages_[stage], position);
      const Term weight = work_.real(weights[stage] * gamma_);
      sum = sum ? fma(element, weight, *sum) : element * weight;
    }
    return sum;
  }

  /// `start + weights . u`, rounded only once at the size of `start`.
  [[nodiscard]] Tensor advance(const Tensor& start, const dsl::Coefficients& weights) const {
    return work_.tensors.generate(start.type, start.shape,
                                  [&](Value i) -> Value { return advance(start, weights, i); });
  }
  [[nodiscard]] Term advance(const Tensor& start, const dsl::Coefficients& weights, Value position) const {
    const std::optional<Term> change = combine(weights, position);
    return change ? work_.element(start, position) + *change : work_.element(start, position);
  }

 private:
  Workspace& work_;
  dsl::Number gamma_;
  std::vector<Tensor> stages_;
};

class RosenbrockStep : public Step {
 public:
  RosenbrockStep(Workspace& work, const Point& start, Term t_next)
      : work_(work),
        method_(work.ode.method()),
        start_(start),
        t_next_(t_next),
        matrix_(work.ode, work.lowering, work.flow, start.t, start.y,
                (t_next - start.t) * work.real(method_.rosenbrock->gamma)),
        stages_(work, method_.rosenbrock->gamma) {
    const bool loops = loops_over_stages(work, start.y);
    for (std::size_t stage = 0; stage < (loops ? 1 : method_.a.size()); ++stage) {
      const Tensor f = slope_of(stage);
      stages_.add(matrix_.solve([&](Value i) -> Value { return right_side(stage, f, i); }));
    }
    if (loops) loop_over_stages();
    solution = stages_.advance(start.y, method_.solution.b);
  }

  std::vector<Tensor> errors() override {
    std::vector<Tensor> estimates;
    for (const std::optional<dsl::Weights>& other : {method_.embedded, method_.low}) {
      if (!other) continue;
      dsl::Coefficients differences;
      for (std::size_t stage = 0; stage < other->b.size(); ++stage)
        differences.push_back(method_.solution.b[stage] - other->b[stage]);
      estimates.push_back(work_.tensors.generate(solution.type, solution.shape, [&](Value i) -> Value {
        return stages_.combine(differences, i).value_or(t_next_.like(0));
      }));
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

  Slopes slopes_at_ends() override { return {slope_at(dsl::Number(0)), slope_at(dsl::Number(1))}; }

  Tensor effect_of(const Tensor& change) override {
    return matrix_.solve(
        [&](Value i) -> Value { return finite_or_zero(work_.element(change, i).with(Op::isolate)); });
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
    for (const dsl::Coefficients& row : rows) guess.coefficients.push_back(per_step(row));
    return guess;
  }

  /// Of that interpolant, at a fraction of the step.
  Tensor slope_at(const dsl::Number& theta) {
    dsl::Coefficients weights = method_.solution.b;
    // Dense weights give the mean slope since the start.
    for (std::size_t stage = 0; method_.dense && stage < method_.a.size(); ++stage) {
      const Polynomial mean(method_.dense->b[stage]);
      weights[stage] = mean(theta) + theta * mean.derivative()(theta);
    }
    return per_step(weights);
  }

  Tensor per_step(const dsl::Coefficients& weights) {
    const Term reciprocal = t_next_.like(1) / (t_next_ - start_.t);
    return work_.tensors.generate(solution.type, solution.shape, [&](Value i) -> Value {
      const std::optional<Term> change = stages_.combine(weights, i);
      return change ? change->with(Op::isolate) * reciprocal : reciprocal.like(0);
    });
  }

  // From the second on.
  void loop_over_stages() {
    const std::size_t end = method_.a.size();
    const auto vector = [&] { return work_.tensors.allocate_buffer(start_.y.type, start_.y.shape); };
    std::vector<Place> places(1);
    while (places.size() < end) stages_.add(work_.tensors.freeze(places.emplace_back(vector())));
    const Place point = vector();
    const Place side = vector();
    const lower::Flow::Frame frame(work_.flow);
    const auto take_stage = [&](Value index) {
      const Cell time(work_.flow, start_.t);
      switch_on_stage(work_, index, end, [&](std::size_t stage) {
        time.set(stage_time(work_, start_.t, t_next_, method_.c[stage]));
        work_.tensors.assign(
            point, [&](Value i) -> Value { return stages_.advance(start_.y, method_.a[stage], i); });
      });
      const Tensor f = work_.ode.checked_right_side(*time, work_.tensors.freeze(point));
      switch_on_stage(work_, index, end, [&](std::size_t stage) {
        work_.tensors.assign(side, [&](Value i) -> Value { return right_side(stage, f, i); });
      });
      const Tensor solved = matrix_.solve(work_.tensors.elements(work_.tensors.freeze(side)));
      switch_on_stage(work_, index, end, [&](std::size_t stage) { work_.assign(places[stage], solved); });
    };
    work_.flow.repeat(work_.build.integer(1), work_.build.integer(std::ssize(places)), false, take_stage);
  }

  Tensor slope_of(std::size_t stage) {
    const Term time = stage_time(work_, start_.t, t_next_, method_.c[stage]);
    const bool is_at_start =
        std::ranges::all_of(method_.a[stage], [](const dsl::Number& weight) { return weight.value == 0; });
    return is_at_start && work_.ode.constraints() == nullptr
               ? start_.slope
               : work_.ode.checked_right_side(time, stages_.advance(start_.y, method_.a[stage]));
  }

  Term right_side(std::size_t stage, const Tensor& f, Value position) {
    const dsl::Rosenbrock& rosenbrock = *method_.rosenbrock;
    const Term step = t_next_ - start_.t;
    std::optional<Term> drift = rosenbrock.drift[stage].value != 0 ? matrix_.by_time(position) : std::nullopt;
    if (drift) drift = step * *drift * step * work_.real(rosenbrock.drift[stage]);
    std::optional<Term> side = stages_.combine(rosenbrock.coupling[stage], position, drift);
    if (side) side = select(work_.ode.is_algebraic(position), drift.value_or(step.like(0)), *side);
    const Term slope = work_.element(f, position);
    return side ? fma(step, slope, *side) : step * slope;
  }

  Workspace& work_;
  const dsl::Tableau& method_;
  Point start_;
  Term t_next_;
  IterationMatrix matrix_;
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
