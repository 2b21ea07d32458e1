#include "compiler/solve/integrate.hpp"

#include <limits>

#include "compiler/solve/first_step.hpp"
#include "compiler/solve/runge_kutta.hpp"

namespace kernelc::solve {
namespace {

using ir::Term;
using Slot = lower::Flow::Slot;

class Integrator {
 public:
  Integrator(Ode& ode, lower::Lowering& lowering, lower::Flow& flow, const Keys& keys)
      : ode_(ode),
        lowering_(lowering),
        build_(lowering.build),
        flow_(flow),
        tensors_(flow, lowering.spills),
        keys_(keys),
        t0_(build_, keys.t0),
        t1_(build_, keys.t1),
        direction_(select(t0_ <= t1_, t0_.like(1), -1)) {}

  Outcome run(const Tensor& y0) {
    start(y0);
    const Slot go = flow_.add_slot(goes_on());
    flow_.steps(go, [&] {
      attempt();
      flow_[go] = goes_on();
    });
    const Term unfinished = select(get(t_).is(t1_), code(Status::ok), code(Status::max_steps));
    return {get(t_), tensors_.freeze(y_), get(accepted_), get(attempts_) - get(accepted_),
            select(get(failure_).is(0), unfinished, get(failure_))};
  }

 private:
  [[nodiscard]] Term term(Value value) const { return {build_, value}; }
  [[nodiscard]] Term get(Slot slot) const { return term(flow_[slot]); }
  [[nodiscard]] Term code(Status status) const {
    return term(build_.integer(static_cast<std::int64_t>(status)));
  }
  [[nodiscard]] Term goes_on() const {
    return get(failure_).is(0) && !get(t_).is(t1_) && get(attempts_) < term(keys_.max_steps);
  }

  void fail_if(Term condition, Term status) {
    flow_[failure_] = select(get(failure_).is(0) && condition, status, get(failure_));
  }
  void fail_if(Term condition, Status status) { fail_if(condition, code(status)); }
  Term take_fault() { return term(flow_.take_status()); }

  /// 0, or NaN if an element is not finite: one operation for each element, and one test for them all.
  Term poison(const Tensor& vector) {
    const lower::Flow::Frame frame(flow_);
    const Slot total = flow_.add_slot(t0_.like(0));
    tensors_.for_each(vector.size(),
                      [&](Value i) { flow_[total] = fma(term(tensors_.read(vector, i)), 0, get(total)); });
    return get(total);
  }

  Place carry(const Tensor& initial) {
    Place place = tensors_.allocate(initial.type, initial.shape);
    tensors_.assign(place, tensors_.elements(initial));
    return place;
  }

  void start(const Tensor& y0) {
    failure_ = flow_.add_slot(take_fault());
    fail_if(!keys_are_sound(), Status::invalid);
    fail_if(!is_finite(t1_ - t0_) || !poison(y0).is(0), Status::non_finite);

    const Tensor slope = ode_.derivative(t0_, y0);
    lowering_.refuse_certain(flow_.fault());
    const Term moves = !t0_.is(t1_);
    const Term fault = take_fault();
    fail_if(moves, fault);
    fail_if(moves && !poison(slope).is(0), Status::non_finite);

    t_ = flow_.add_slot(t0_);
    attempts_ = flow_.add_slot(build_.integer(0));
    accepted_ = flow_.add_slot(build_.integer(0));
    grid_point_ = flow_.add_slot(build_.real(ir::Type::f64, 1));
    previous_error_ = flow_.add_slot(t0_.like(1));
    size_ = flow_.add_slot(ode_.can_adapt() ? first_size(y0, slope) : t0_.like(0));
    y_ = carry(y0);
    if (ode_.method().first_same_as_last) slope_ = carry(slope);
  }

  [[nodiscard]] Term keys_are_sound() {
    const Term budget = term(keys_.max_steps) >= 0;
    const Term fixed = abs(term(keys_.dt)) > 0;
    if (!ode_.can_adapt()) return budget && fixed;
    const Value atol = tensors_.fold(
        keys_.atol.size(), [&](Value i) -> Value { return term(tensors_.read(keys_.atol, i)) >= 0; },
        [&](Value a, Value b) -> Value { return term(a) && term(b); });
    const Term steps = abs(term(keys_.dt_max)) > 0 && (!term(keys_.has_dt0) || abs(term(keys_.dt0)) > 0);
    return budget && select(term(keys_.is_fixed), fixed, term(atol) && term(keys_.rtol) >= 0 && steps);
  }

  Term first_size(const Tensor& y0, const Tensor& slope) {
    const Value size = flow_.choose(
        keys_.has_dt0, [&]() -> Value { return abs(term(keys_.dt0)); },
        [&]() -> Value { return estimate_first_step(ode_, build_, tensors_, keys_, y0, slope); });
    // The estimate's probe is no part of the solution, and neither are its faults.
    flow_.take_fault();
    return limited(term(size), t0_);
  }

  // Below a few units in the last place of `t`, the stages' times cannot be told apart.
  [[nodiscard]] Term smallest_step(Term t) const {
    const double tiniest =
        t.type() == ir::Type::f32 ? std::numeric_limits<float>::min() : std::numeric_limits<double>::min();
    return fma(abs(t), 8 * t.epsilon(), tiniest);
  }

  [[nodiscard]] Term limited(Term size, Term t) const {
    return lesser(greater(size, smallest_step(t)), abs(term(keys_.dt_max)));
  }

  // Counted from `t0` in f64, so that rounding does not pile up. A point that misses `t1` by rounding is
  // `t1`.
  [[nodiscard]] Term next_on_grid() const {
    const Term dt = abs(term(keys_.dt));
    const Term point =
        fma(get(grid_point_), (dt * direction_).to(ir::Type::f64), t0_.to(ir::Type::f64)).to(lowering_.real);
    const Term slack = lesser(greater(abs(t0_), abs(t1_)) * (4 * t0_.epsilon()), dt * 0.25);
    return select((t1_ - point) * direction_ <= slack, t1_, point);
  }

  [[nodiscard]] Term next_by_size() const {
    const Term point = fma(get(size_), direction_, get(t_));
    return select(get(size_) >= abs(t1_ - get(t_)), t1_, point);
  }

  void attempt() {
    const Term t = term(build_.label(flow_[t_], {"t"}));
    const Term t_next = term(build_.label(flow_.choose(
                                              keys_.is_fixed, [&]() -> Value { return next_on_grid(); },
                                              [&]() -> Value { return next_by_size(); }),
                                          {"t_next"}));
    flow_.take_fault();
    flow_[failure_] = code(Status::ok);

    const Tensor y = tensors_.freeze(y_);
    RungeKuttaStep step(ode_, lowering_, tensors_, t, t_next, y,
                        slope_ ? tensors_.freeze(*slope_) : ode_.derivative(t, y));
    const Term overflow = poison(step.solution());
    const Slot is_taken = flow_.add_slot(build_.boolean(false));
    const auto set_taken = [&](Term within_tolerance) { flow_[is_taken] = within_tolerance; };
    flow_.branch(
        keys_.is_fixed, [&] { set_taken(judge_fixed(overflow)); },
        [&] { set_taken(judge_adaptive(step, overflow, t_next)); });
    fail_if(t_next.is(t), Status::step_too_small);

    const Term taken = term(build_.label(get(is_taken) && get(failure_).is(0), {"taken"}));
    keep_if(taken, y_, step.solution());
    if (slope_) keep_if(taken, *slope_, step.last_slope());
    flow_[t_] = select(taken, t_next, t);
    flow_[accepted_] = get(accepted_) + select(taken, get(accepted_).like(1), 0);
    flow_[attempts_] = get(attempts_) + 1;
  }

  void keep_if(Term taken, const Place& place, const Tensor& update) {
    const Tensor old = tensors_.contents(place);
    tensors_.assign(place, [&](Value i) -> Value {
      const Term updated = term(tensors_.read(update, i));
      return select(taken, updated, term(tensors_.read(old, i)));
    });
  }

  Term judge_fixed(Term overflow) {
    flow_[failure_] = take_fault();
    fail_if(!overflow.is(0), Status::non_finite);
    flow_[grid_point_] = get(grid_point_) + 1;
    return term(build_.boolean(true));
  }

  Term judge_adaptive(RungeKuttaStep& step, Term overflow, Term t_next) {
    const Term t = get(t_);
    const Term error = term(build_.label(step.error(keys_), {"error"}));
    const Term is_sane = fma(error, 0, overflow).is(0);
    const Term accepted = is_sane && error <= 1;

    // A wild trial stage may leave an array that the solution never does, so a fault counts only in an
    // attempt that is accurate, or cannot be made smaller.
    const Term fault = take_fault();
    const Term size = abs(t_next - t);
    const Term is_stuck = !accepted && lesser(size, get(size_)) <= smallest_step(t);
    flow_[failure_] = select(accepted || is_stuck, fault, 0);

    const Term asked = term(ode_.step_factor(error, get(previous_error_), accepted));
    fail_if(is_sane, take_fault());
    fail_if(is_stuck, Status::step_too_small);
    // A factor that could not make progress, such as the NaN of 0/0, gives way to a fivefold change.
    const Term is_usable = is_sane && asked > 0 && (accepted || asked < 1);
    const Term factor = select(is_usable, asked, select(accepted, asked.like(5), 0.2));
    flow_[size_] = limited(size * factor, select(accepted, t_next, t));
    flow_[previous_error_] = select(accepted, error, get(previous_error_));
    return accepted;
  }

  Ode& ode_;
  lower::Lowering& lowering_;
  ir::Builder& build_;
  lower::Flow& flow_;
  lower::Tensors tensors_;
  const Keys& keys_;
  Term t0_;
  Term t1_;
  Term direction_;

  // What a sample carries from one attempt to the next.
  Slot failure_ = 0;
  Slot t_ = 0;
  Slot attempts_ = 0;
  Slot accepted_ = 0;
  Slot grid_point_ = 0;  ///< the number of the next, with a fixed step
  Slot size_ = 0;        ///< of the next step, with error control
  Slot previous_error_ = 0;
  Place y_;
  std::optional<Place> slope_;
};

}  // namespace

Outcome integrate(Ode& ode, lower::Lowering& lowering, lower::Flow& flow, const Keys& keys,
                  const Tensor& y0) {
  return Integrator(ode, lowering, flow, keys).run(y0);
}

}  // namespace kernelc::solve
