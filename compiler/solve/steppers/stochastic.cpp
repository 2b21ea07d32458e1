#include "compiler/solve/steppers/stochastic.hpp"

#include "compiler/solve/control/step_control.hpp"
#include "compiler/solve/noise/bridge.hpp"
#include "compiler/solve/sensitivity/tangents.hpp"

namespace kernelc::solve {
namespace {

using Waypoint = Bridge::Waypoint;

enum class Scheme { euler, milstein, sra1 };

Scheme scheme_for(const dsl::SolveKeys& keys, Diffusion::Form form) {
  if (keys.names_method) return Scheme::euler;
  return form == Diffusion::Form::additive ? Scheme::sra1 : Scheme::milstein;
}

/// A step across a cell of the grid, or a part of one.
class StochasticStep : public Step {
 public:
  StochasticStep(Workspace& work, const Diffusion& diffusion, Term number, const Waypoint& first,
                 const Waypoint& from, Term t_next, Term last_fraction, const Bridge::Mark* mark)
      : work_(work),
        diffusion_(diffusion),
        scheme_(scheme_for(work.ode.model().solve, diffusion.form())),
        cell_(work, number, scheme_ == Scheme::sra1),
        first_(first),
        from_(from),
        last_{t_next, last_fraction, {}},
        mark_(mark),
        dt_(abs(work.term(work.keys.dt))),
        length_((last_fraction - first.fraction) * dt_),
        step_(work.progress(length_)),
        start_(wiener_at(first.fraction, first.fraction > 0, cell_.at_start())),
        end_(wiener_at(last_fraction, last_fraction < 1, cell_.at_end())),
        rise_(of_noises([&](Value i) { return (at(end_.height, i) - at(start_.height, i)) * sqrt(dt_); })),
        drift_(work.ode.derivative(first.t, first.y)) {
    switch (scheme_) {
      case Scheme::euler: solution = euler_maruyama(); break;
      case Scheme::milstein: solution = with_trapezoidal_drift(milstein()); break;
      case Scheme::sra1: solution = sra1(); break;
    }
    last_.y = solution;
  }

  std::vector<Tensor> errors() override { return {}; }
  [[nodiscard]] bool is_smooth() const override { return false; }
  Slopes slopes_at_ends() override { return {drift_, drift_}; }

  std::optional<Interpolant> sketch() override {
    Interpolant path{work_, first_.t, last_.t, first_.y, solution};
    const Term per_step = step_.like(1) / (last_.t - first_.t);
    path.coefficients = {of_states([&](Value i) { return (at(solution, i) - at(first_.y, i)) * per_step; })};
    path.bridge = std::make_shared<Bridge>(work_, diffusion_, cell_, first_, from_, last_,
                                           std::pair(start_.height, end_.height), mark_);
    return path;
  }

  Interpolant interpolate(const std::optional<Tensor>& /*end_slope*/) override {
    Interpolant path = *sketch();
    if (mark_ != nullptr) path.bridge->prepare_to_land();
    return path;
  }

 private:
  [[nodiscard]] Term at(const Tensor& vector, Value position) const {
    return work_.element(vector, position);
  }

  [[nodiscard]] Tensor like(const Tensor& example, const std::function<Term(Value)>& element) const {
    return work_.tensors.generate(example.type, example.shape, [&](Value i) -> Value { return element(i); });
  }
  [[nodiscard]] Tensor of_states(const std::function<Term(Value)>& element) const {
    return like(first_.y, element);
  }
  [[nodiscard]] Tensor of_noises(const std::function<Term(Value)>& element) const {
    return like(work_.ode.noise, element);
  }

  /// An end of the cell may still move with the inputs.
  WienerCell::Values wiener_at(Term fraction, Term is_inside, const WienerCell::Values& at_edge) {
    const lower::Flow::Frame frame(work_.flow);
    const Place height = work_.carry(drifted(work_, at_edge.height, at_edge.slope, drift(work_, fraction)));
    const Place integral =
        work_.carry(drifted(work_, at_edge.integral, at_edge.height, drift(work_, fraction)));
    work_.flow.branch(rarely(is_inside), [&] {
      const WienerCell::Values inside = cell_.at(fraction);
      work_.assign(height, inside.height);
      work_.assign(integral, inside.integral);
    });
    return {work_.tensors.freeze(height), work_.tensors.freeze(integral), {}};
  }

  [[nodiscard]] bool is_ito() const { return work_.ode.model().solve.calculus == dsl::Calculus::ito; }

  [[nodiscard]] Tensor plus(const Tensor& y, Term factor, const Tensor& change) const {
    return of_states([&](Value i) {
      const Term own = at(change, i);
      return Value{own} == own.like(0) ? at(y, i) : fma(own, factor, at(y, i));
    });
  }

  [[nodiscard]] Tensor plain_step() const {
    const Tensor kick = diffusion_.times(first_.t, first_.y, rise_);
    return of_states([&](Value i) { return at(first_.y, i) + fma(at(drift_, i), step_, at(kick, i)); });
  }

  [[nodiscard]] Tensor euler_maruyama() const {
    if (is_ito() || diffusion_.form() == Diffusion::Form::additive) return plain_step();
    return plus(plain_step(), length_ * 0.5, diffusion_.total_bend(first_.t, first_.y));
  }

  // It leaves out only the Levy areas, which commutative noise does not feel (Kloeden and Platen, Numerical
  // Solution of Stochastic Differential Equations, section 10.3). So that need not be told from other noise.
  [[nodiscard]] Tensor milstein() const {
    if (is_ito() && diffusion_.form() == Diffusion::Form::tangled) return plain_step();
    const Tensor y = plus(plain_step(), length_.like(0.5), diffusion_.bend(first_.t, first_.y, rise_));
    return is_ito() ? plus(y, length_ * -0.5, diffusion_.total_bend(first_.t, first_.y)) : y;
  }

  // Where the noise is weak, most of the error is the drift's.
  [[nodiscard]] Tensor with_trapezoidal_drift(const Tensor& y) const {
    return plus(plus(y, step_ * -0.5, drift_), step_ * 0.5, work_.ode.derivative(last_.t, y));
  }

  // Roessler, SIAM Journal on Numerical Analysis 48 (2010), 922-952. The stage takes the diffusion at the
  // step's start and not its end, which keeps the order, and is nearer to the noise that the drift has had
  // time to feel.
  [[nodiscard]] Tensor sra1() const {
    const Term width = last_.fraction - first_.fraction;
    const Term per_width = select(width > 0, width.like(1) / width, 0);
    const Tensor mean = of_noises([&](Value i) {
      return fma(at(end_.integral, i) - at(start_.integral, i), per_width, -at(start_.height, i)) * sqrt(dt_);
    });
    const Tensor early = diffusion_.times(first_.t, first_.y, mean);
    const Tensor late = diffusion_.times(last_.t, first_.y, mean);
    const Tensor kick = diffusion_.times(last_.t, first_.y, rise_);
    const Tensor stage = plus(plus(first_.y, step_ * 0.75, drift_), step_.like(1.5), early);
    const Tensor slope = work_.ode.derivative(fma(last_.t - first_.t, 0.75, first_.t), stage);
    return of_states([&](Value i) {
      const Term noise = at(kick, i) + (at(early, i) - at(late, i));
      return at(first_.y, i) + fma(fma(at(slope, i), 2, at(drift_, i)), step_ * (1.0 / 3), noise);
    });
  }

  Workspace& work_;
  const Diffusion& diffusion_;
  Scheme scheme_;
  WienerCell cell_;
  Waypoint first_;
  Waypoint from_;
  Waypoint last_;
  const Bridge::Mark* mark_;
  Term dt_;
  Term length_;
  Term step_;
  WienerCell::Values start_;
  WienerCell::Values end_;
  Tensor rise_;
  Tensor drift_;
};

/// After an instant that has changed nothing, it takes the step that was cut short again, from its
/// **anchor**. So looking on does not change the solution.
class StochasticStepper : public Stepper {
 public:
  StochasticStepper(Workspace& workspace, const StepControl& control, const Tensor& y0, bool has_events)
      : Stepper(workspace, has_events), control_(control), diffusion_(workspace, y0) {
    constexpr std::array names = {"euler", "milstein", "sra1"};
    if (lower::SourceMap* map = work.lowering.probes.map())
      map->method = names.at(static_cast<std::size_t>(scheme_for(work.ode.model().solve, diffusion_.form())));
    if (!has_events) return;
    const auto carried = [&](Term value) { return Cell(work.flow, value); };
    anchor_ = {carried(no_cell()),
               carried(work.t0),
               carried(work.t0),
               work.carry(y0),
               {carried(work.never()), carried(work.t0)}};
  }

  void disturb_if(Term condition) override {
    if (anchor_) anchor_->number.set_if(condition, no_cell());
  }

  [[nodiscard]] bool checks_interpolants() override { return false; }
  [[nodiscard]] const Diffusion* diffusion() const override { return &diffusion_; }

 private:
  struct Anchor {
    Cell number;
    Cell t;
    Cell fraction;
    Place y;
    Bridge::Mark landing;
  };

  [[nodiscard]] Term no_cell() const { return work.term(work.build.integer(-1)); }

  [[nodiscard]] std::unique_ptr<Step> step_from(const Point& start, Term t_next) override {
    const Term number = control_.cell_number();
    // With no events, only `t1` cuts a step short, and it is the same for each.
    const Term last = control_.fraction_of_cell(anchor_ ? t_next : work.t1);
    if (!anchor_) {
      const Waypoint first{start.t, start.t.like(0), start.y};
      return std::make_unique<StochasticStep>(work, diffusion_, number, first, first, t_next, last, nullptr);
    }
    const Term by_time = control_.fraction_of_cell(start.t);
    const Term has_landed =
        start.t.is(*anchor_->landing.t) && abs(*anchor_->landing.fraction - by_time) < 0.5;
    const Term fraction = select(has_landed, *anchor_->landing.fraction + drift(work, by_time), by_time);
    const Waypoint from{start.t, lesser(fraction, last), start.y};
    const Term is_new = !(*anchor_->number).is(number);
    anchor_->number.set(number);
    anchor_->t.set_if(is_new, from.t);
    anchor_->fraction.set_if(is_new, from.fraction);
    work.assign_if(is_new, anchor_->y, from.y);
    const Waypoint first{*anchor_->t, *anchor_->fraction, work.tensors.freeze(anchor_->y)};
    return std::make_unique<StochasticStep>(work, diffusion_, number, first, from, t_next, last,
                                            &anchor_->landing);
  }

  const StepControl& control_;
  Diffusion diffusion_;
  std::optional<Anchor> anchor_;
};

}  // namespace

std::unique_ptr<Stepper> make_stochastic(Workspace& work, const StepControl& control, const Tensor& y0,
                                         bool has_events) {
  return std::make_unique<StochasticStepper>(work, control, y0, has_events);
}

}  // namespace kernelc::solve
