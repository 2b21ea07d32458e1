#include "compiler/solve/events/sliding.hpp"

#include <numbers>

namespace kernelc::solve {

Sliding::Sliding(Workspace& work, const Place& state, StepControl& control, const std::vector<Cell>& frozen)
    : work_(work),
      state_(state),
      control_(control),
      frozen_(frozen),
      field_(work.ode.sliding_field()),
      spare_share_(work.flow, work.t0.like(0.5)) {
  if (!is_possible()) return;
  const SlidingSetting& start = work.ode.sliding;
  for (const Value leader : start.leaders) leaders_.emplace_back(work.flow, leader);
  for (const SurfaceFamily& family : field_->families()) {
    for (const std::size_t i : family.members) {
      if (!members_.contains(i))
        members_.emplace(i, Member{{work.flow, start.slots[i]}, {work.flow, start.far_outcomes[i]}});
    }
  }
}

void Sliding::set_equations() const {
  if (!is_possible()) return;
  SlidingSetting& setting = work_.ode.sliding;
  for (std::size_t slot = 0; slot < leaders_.size(); ++slot) setting.leaders[slot] = *leaders_[slot];
  for (const auto& [which, member] : members_) {
    setting.slots[which] = *member.slot;
    setting.far_outcomes[which] = *member.far_outcome;
  }
  const Term rtol = work_.ode.can_adapt() ? work_.term(work_.keys.rtol) : work_.t0.like(Keys::default_rtol);
  setting.moment = moment_at(work_, work_.t0);
  setting.spare_share = *spare_share_;
  setting.direction = work_.direction;
  setting.tolerance = work_.held(greater(rtol, 1000 * rtol.epsilon()));
}

Sliding::Instant::Instant(const Sliding& sliding)
    : sliding_(sliding),
      work_(sliding.work_),
      has_projected_(work_.flow, work_.truth(false)),
      has_entered_(work_.flow, work_.truth(false)) {
  if (!sliding.is_possible()) return;
  arrivals_ = find_arrivals(work_, *sliding.control_.t, state());
  while (slots_.size() < sliding.leaders_.size())
    slots_.push_back({{work_.flow, work_.truth(false)}, {work_.flow, work_.t0.like(0)}});
  note_levels();
}

void Sliding::Instant::note_levels() const {
  const Values levels = sliding_.field_->levels(*sliding_.control_.t, state());
  for (std::size_t slot = 0; slot < slots_.size(); ++slot)
    slots_[slot].level.set(work_.held(work_.term(levels[slot])));
}

void Sliding::Instant::enter() {
  if (!sliding_.is_possible()) return;
  // A poor choice of a share that is not unique, or of the surface to leave first, brings the sample straight
  // back. So each entry makes other choices.
  const Term next = *sliding_.spare_share_ + std::numbers::phi;
  const Term other_share = next - next.with(Op::floor);
  std::vector<Term> waiting = arrivals_.leaders;
  for (std::size_t slot = 0; slot < slots_.size(); ++slot) {
    const std::size_t family = sliding_.field_->family_of(slot);
    const Term enters = waiting[family] >= 0 && !is_filled(slot);
    sliding_.leaders_[slot].set_if(enters, waiting[family]);
    waiting[family] = select(enters, waiting[family].like(-1), waiting[family]);
    slots_[slot].is_new.set(enters);
    sliding_.spare_share_.set_if(enters, other_share);
    slots_[slot].level.set_if(enters, arrivals_.levels[family]);
    for (const std::size_t i : sliding_.field_->families()[family].members) {
      const Member& member = sliding_.members_.at(i);
      const Term joins = enters && arrivals_.families[i].is(static_cast<double>(family));
      // The sides of an `==` are equal all along the surface.
      const bool is_equality = work_.ode.switches().is_equality(i);
      member.slot.set_if(joins, static_cast<double>(slot));
      member.far_outcome.set_if(joins, is_equality ? work_.t0.like(0) : arrivals_.far_outcomes[i]);
      sliding_.frozen_[i].set_if(joins, is_equality ? work_.t0.like(0) : arrivals_.near_outcomes[i]);
    }
  }
}

Term Sliding::Instant::held_beyond(std::size_t condition) const {
  return sliding_.is_possible() ? *has_entered_ && work_.term(arrivals_.conditions[condition])
                                : work_.truth(false);
}

void Sliding::Instant::release_if(Term condition, std::size_t slot) const {
  sliding_.leaders_[slot].set_if(condition, -1);
  slots_[slot].is_new.set(*slots_[slot].is_new && !condition);
  for (const std::size_t i : sliding_.field_->families()[sliding_.field_->family_of(slot)].members) {
    const Cell& own = sliding_.members_.at(i).slot;
    own.set_if(condition && (*own).is(static_cast<double>(slot)), -1);
  }
}

// An action or another switch may have moved the state off a surface, or the surface itself. And a new
// surface may not attract the sample. Only one is released, since the others' shares then change.
Term Sliding::Instant::release_unfit(const SlidingField::Balance& balance) const {
  Term all_attract = work_.truth(true);
  for (std::size_t slot = 0; slot < slots_.size(); ++slot)
    all_attract = all_attract && (balance.surfaces[slot].attracts || !is_filled(slot));
  const Term moment = moment_at(work_, *sliding_.control_.t);
  Term any = work_.truth(false);
  for (std::size_t slot = 0; slot < slots_.size(); ++slot) {
    const SlidingField::Surface& surface = balance.surfaces[slot];
    const Term has_jumped = !(abs(surface.level - *slots_[slot].level) <= abs(surface.pull) * moment * 16);
    const Term is_unfit = is_filled(slot) && (has_jumped || (*slots_[slot].is_new && !all_attract && !any));
    release_if(is_unfit, slot);
    any = any || is_unfit;
  }
  return any;
}

// The derivatives are put on the surfaces too. That is all that entering does to them, since the slope
// changes by a sum of the jumps.
void Sliding::Instant::project(const SlidingField::Balance& balance) const {
  const Tensor before = state();
  std::vector<Term> depths;
  for (std::size_t slot = 0; slot < slots_.size(); ++slot) {
    // Otherwise this could undo the nudge that keeps the state clear of a surface that it has left.
    const Term is_off = *slots_[slot].is_new || work_.term(balance.reading.has_drifted);
    const Term level = balance.surfaces[slot].level;
    depths.push_back(select(is_off, level.like(0), work_.held(level)) - level);
  }
  const Tensor after = sliding_.field_->shifted(before, balance.surfaces, balance.pulls->solve(depths));
  work_.tensors.assign(sliding_.state_, [&](Value i) -> Value {
    // What is left of an element that has cancelled is rounding.
    const Term value = work_.element(after, i);
    const Term has_cancelled = abs(value) < abs(work_.element(before, i)) * (64 * value.epsilon());
    return select(has_cancelled, value - work_.held(value), value);
  });
  has_projected_.set(true);
  for (const Slot& slot : slots_) {
    has_entered_.set(*has_entered_ || *slot.is_new);
    slot.is_new.set(false);
  }
}

// One at a time, since the others' shares then change. Those furthest out tend to go first, but no fixed
// order is always right. The state is moved just clear of the surface: it leaves along a tangent, and would
// otherwise cross by rounding.
void Sliding::Instant::leave_one(const SlidingField::Balance& balance) const {
  const SlidingField& field = *sliding_.field_;
  const Term t = *sliding_.control_.t;
  const Values& exits = balance.reading.are_exits_crossed;
  Term leaver = work_.term(work_.build.integer(-1));
  Term worst = t.like(-1);
  for (std::size_t slot = 0; slot < slots_.size(); ++slot) {
    const Term multiple = *sliding_.spare_share_ * static_cast<double>(slot + 1);
    const Term weight = multiple - multiple.with(Op::floor);
    const Term excess = abs(balance.surfaces[slot].share - 0.5) * weight * weight;
    const Term is_worse =
        (work_.term(exits[2 * slot]) || work_.term(exits[2 * slot + 1])) && !(excess <= worst);
    leaver = select(is_worse, leaver.like(static_cast<double>(slot)), leaver);
    worst = select(is_worse, excess, worst);
  }
  std::vector<Term> leaves;
  Term side = t.like(0);
  Term pull = t.like(1);
  for (std::size_t slot = 0; slot < slots_.size(); ++slot) {
    const SlidingField::Surface& surface = balance.surfaces[slot];
    leaves.push_back(leaver.is(static_cast<double>(slot)));
    // From a surface that repels, neither side is the right one.
    side = select(leaves.back() && surface.attracts, select(surface.share < 0.5, t.like(1), -1), side);
    pull = select(leaves.back(), work_.held(surface.pull), pull);
  }

  const Cell goes_on(work_.flow, !side.is(0));
  // It starts far below the search's own overshoot, so as not to jump over another surface.
  const Cell clearance(work_.flow, moment_at(work_, t) * 0x1p-24);
  const auto nudge = [&](Value) {
    const Values levels = field.levels(t, state());
    Term height = t.like(0);
    for (std::size_t slot = 0; slot < slots_.size(); ++slot)
      height = select(leaves[slot], work_.held(work_.term(levels[slot])) * side, height);
    goes_on.set(height <= 0);
    const Term amount = select(*goes_on, fma(*clearance, abs(pull), -height) * side / pull, 0);
    std::vector<Term> amounts;
    for (const Term own : leaves) amounts.push_back(select(own, amount, 0));
    work_.assign(sliding_.state_, field.shifted(state(), balance.surfaces, amounts));
    clearance.set(*clearance * 8);
  };
  work_.flow.repeat(work_.build.integer(0), work_.build.integer(32), false, nudge, goes_on.slot());
  for (std::size_t slot = 0; slot < slots_.size(); ++slot) release_if(leaves[slot], slot);
}

// Near a surface, a slope is a difference of terms as large as the jump. A block that starts from rest has no
// other size yet.
void Sliding::Instant::allow_for_rounding(const SlidingField::Balance& balance) const {
  StepControl& control = sliding_.control_;
  if (!control.tolerances.may_be_scaled()) return;
  const Term step = lesser(control.size(), abs(*control.t - work_.t0));
  const Tensor y = state();
  const Tensor noise = work_.tensors.generate(y.type, y.shape, [&](Value i) -> Value {
    Term largest = step.like(0);
    for (const SlidingField::Surface& surface : balance.surfaces)
      largest = greater(abs(work_.element(surface.jump, i)), largest);
    return work_.held(largest * step * step.epsilon());
  });
  // A position inherits that of its speed.
  Ode& ode = work_.ode;
  Tensor inherited = noise;
  inherited.elements = ode.rates(*control.t, y, noise, [&](Value, const Tensor& moving) {
    return ode.read_one_side(*control.t, moving, ode.setting).slope.elements;
  });
  work_.tensors.for_each(y.size(), [&](Value i) {
    const Term own = work_.element(noise, i);
    const Term other = y.stored ? own : abs(work_.element(inherited, i)) * step;
    control.tolerances.allow(i, own + select(own.is(0) && is_finite(other), other, 0));
  });
}

Term Sliding::Instant::revise() {
  if (!sliding_.is_possible()) return work_.truth(false);
  lower::Flow& flow = work_.flow;
  Term slides = work_.truth(false);
  Term has_new = work_.truth(false);
  for (std::size_t slot = 0; slot < slots_.size(); ++slot) {
    slides = slides || is_filled(slot);
    has_new = has_new || *slots_[slot].is_new;
  }
  const Cell has_changed(flow, work_.truth(false));
  flow.branch(rarely(slides), [&] {
    const SlidingField::Balance balance = sliding_.field_->balance(*sliding_.control_.t, state());
    const Term has_released = release_unfit(balance);
    const Term is_off = has_new || (work_.term(balance.reading.has_drifted) && !*has_projected_);
    Term exits = work_.truth(false);
    for (const Value is_crossed : balance.reading.are_exits_crossed) exits = exits || work_.term(is_crossed);
    has_changed.set(has_released || is_off || exits);
    flow.branch(*has_changed && !has_released, [&] {
      flow.branch(is_off, [&] { project(balance); }, [&] { leave_one(balance); });
      note_levels();
      allow_for_rounding(balance);
    });
  });
  return *has_changed;
}

}  // namespace kernelc::solve
