#include "compiler/solve/events/poise.hpp"

namespace kernelc::solve {

Poise::Poise(Workspace& work, const Tensor& y0, OnStart on_start)
    : work_(work), y0_(y0), on_start_(std::move(on_start)) {
  if (!work.ode.model().reads_slopes()) return;
  functions_ = work.ode.switches().located_in_first_result();
  may_jump_ = work.ode.switches().jumps_in_first_result();
  if (!functions_.empty()) carried_ = {{work.flow, work.truth(false)}, {work.flow, work.truth(false)}};
}

Term Poise::hides(Value position) const {
  return may_jump_.empty() || may_jump_[work_.build.known(position)->bits] ? holds() : work_.truth(false);
}

void Poise::start() const {
  if (!carried_) return;
  update(work_.t0, y0_, work_.truth(false));
  carried_->is_at_start.set(holds());
}

void Poise::update(Term t, const Tensor& y, Term has_stopped) const {
  if (!carried_) return;
  Ode& ode = work_.ode;
  const Reading reading = ode.read(t, y);
  const Values rates = ode.rates(t, y, reading.slope, [&](Value time, const Tensor& state) {
    return ode.read(time, state).switches.values;
  });
  Term any = work_.truth(false);
  for (const std::size_t i : functions_)
    any = any || (work_.term(reading.switches.values[i]).is(0) && work_.progress(work_.term(rates[i])) < 0);
  carried_->holds.set(any && !has_stopped && !t.is(work_.t1));
}

void Poise::revise_start(Term before_actions, const OnStart& action) const {
  if (!carried_) return;
  work_.flow.branch(rarely(*carried_->is_at_start && !holds() && before_actions), [&] {
    const Point start{work_.t0, y0_, work_.ode.read(work_.t0, y0_).slope};
    on_start_(start);
    action(start);
  });
  carried_->is_at_start.set(*carried_->is_at_start && holds());
}

void Poise::move_if(Term has_moved) const {
  if (!carried_) return;
  carried_->holds.set(holds() && !has_moved);
  carried_->is_at_start.set(*carried_->is_at_start && !has_moved);
}

}  // namespace kernelc::solve
