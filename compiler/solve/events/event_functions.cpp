#include "compiler/solve/events/event_functions.hpp"

#include <cmath>

#include "compiler/solve/sensitivity/tangents.hpp"

namespace kernelc::solve {

// A discontinuity in an iteration has no function of its own, so the last stands for a change in
// any condition, and is bisected.
EventFunctions::EventFunctions(Workspace& work, const Actions& actions, const WatchedSlopes& slopes)
    : work_(work),
      actions_(actions),
      slopes_(slopes),
      last_root_(work.flow, -work.never()),
      crowded_roots_(work.flow, work.t0.like(0)) {
  const Switches& switches = work.ode.switches();
  const std::size_t exits = 2 * work.ode.sliding.leaders.size();
  while (carried_.size() <
         switches.event_function_count() + exits + std::size_t{switches.has_one_in_iteration()})
    carried_.push_back(
        {{work.flow, work.t0.like(1)}, {work.flow, work.t0.like(0)}, {work.flow, work.never()}});
}

bool EventFunctions::is_timed(std::size_t which) const {
  const Switches& switches = work_.ode.switches();
  return which < switches.event_function_count() && switches.is_timed(switches.switch_of(which));
}

bool EventFunctions::is_of_equality(std::size_t which) const {
  const Switches& switches = work_.ode.switches();
  return which < switches.event_function_count() && switches.is_equality(switches.switch_of(which));
}

Term EventFunctions::is_pinned(std::size_t which) const {
  const Switches& switches = work_.ode.switches();
  return which < switches.event_function_count() ? actions_.is_pinned(switches.switch_of(which))
                                                 : work_.truth(false);
}

bool EventFunctions::are_all_timed() const {
  for (std::size_t i = 0; i < carried_.size(); ++i) {
    if (!is_timed(i)) return false;
  }
  return true;
}

EventValue EventFunctions::carried(std::size_t which) const {
  return {*carried_[which].value, *carried_[which].rate, work_.truth(false)};
}

EventValues EventFunctions::at(const Point& point, const Reading& reading) const {
  Ode& ode = work_.ode;
  EventValues all;
  Term any_crossed = work_.truth(false);
  if (ode.switches().event_function_count() > 0) {
    const auto joined = [](Values first, const Values& second) {
      first.insert(first.end(), second.begin(), second.end());
      return first;
    };
    const Values values = joined(reading.switches.values, reading.exits);
    const Values are_crossed = joined(reading.switches.are_crossed, reading.are_exits_crossed);
    const Values rates = ode.rates(point.t, point.y, point.slope, [&](Value t, const Tensor& y) {
      const Reading moving = slopes_.read_smoothly(work_.term(t), y);
      return joined(moving.switches.values, moving.exits);
    });
    for (std::size_t i = 0; i < rates.size(); ++i) {
      all.push_back(
          {work_.term(values[i]), work_.progress(work_.term(rates[i])), work_.term(are_crossed[i])});
      any_crossed = any_crossed || all.back().is_crossed;
    }
  }
  if (all.size() < carried_.size()) {
    const Term has_changed = actions_.has_changed(reading.conditions);
    all.push_back({select(has_changed, point.t.like(-1), 1), point.t.like(0),
                   has_changed && !(actions_.is_thawed() && any_crossed)});
  }
  return all;
}

void EventFunctions::move_if(Term has_moved, const EventValues& values) const {
  for (std::size_t i = 0; i < values.size(); ++i) {
    carried_[i].value.set_if(has_moved, values[i].value);
    carried_[i].rate.set_if(has_moved, values[i].rate);
  }
}

// A stiff state's rate may have the wrong sign, but then has it on both sides.
void EventFunctions::note_bounces(Term t, Term has_acted, Term has_kicked, const EventValues& before,
                                  const EventValues& after) const {
  for (std::size_t i = 0; i < after.size(); ++i) {
    if (is_timed(i)) continue;
    const Cell& tolerated = carried_[i].tolerated_rate;
    const Term blur = work_.held(before[i].rate) * -std::sqrt(t.epsilon());
    const Term may_be_kicked = has_kicked && before[i].value <= 0 && blur > 0;
    if (is_of_equality(i)) {
      // It keeps its sign, and has the band of the equal sides added.
      const Term is_in_band =
          after[i].value <= fma(abs(after[i].rate), work_.slack(t) * 16, before[i].value * -2);
      tolerated.set(select(may_be_kicked && is_in_band && after[i].rate >= -blur, blur, work_.never()));
      continue;
    }
    const Term is_still_on_root = before[i].value <= 0 && after[i].value <= before[i].value * -2;
    const Term is_sent_back = has_acted && is_still_on_root && !(before[i].rate > 0) && after[i].rate < 0;
    const Term is_stopped = may_be_kicked && is_still_on_root && abs(after[i].rate) <= blur;
    const Term rests = !has_acted && !before[i].is_crossed && abs(after[i].rate) < *tolerated;
    tolerated.set(
        select(is_stopped, blur, select(is_sent_back, t.like(0), select(rests, *tolerated, work_.never()))));
  }
}

// A timed function is a straight line, and cannot cross twice.
Term EventFunctions::may_have_root(std::size_t which, const EventValue& last, Term length) const {
  if (is_timed(which)) return last.is_crossed;
  return last.is_crossed || is_bouncing(which) || may_dip(carried(which), last, length);
}

Term EventFunctions::may_have_root(const EventValues& values, Term length,
                                   const std::optional<Interpolant>& sketch) const {
  if (sketch && sketch->bridge) return crossings(*sketch->bridge).may_cross(values);
  const EventValues first = sketch ? at(sketch->at(sketch->t0)) : EventValues{};
  const EventValues last = sketch ? at(sketch->at(sketch->t1)) : EventValues{};
  Term may = work_.truth(false);
  for (std::size_t i = 0; i < values.size(); ++i) {
    may = may || (sketch && !is_timed(i)
                      ? values[i].is_crossed || is_bouncing(i) || may_roughly_dip(first[i], last[i], length)
                      : may_have_root(i, values[i], length));
  }
  return may;
}

Crossings EventFunctions::crossings(Bridge& bridge) const {
  EventValues at_start;
  std::vector<Term> is_left_out;
  for (std::size_t i = 0; i < carried_.size(); ++i) {
    at_start.push_back(carried(i));
    is_left_out.push_back(is_pinned(i));
  }
  return {work_, bridge, [this](Term t, const Tensor& y) { return at({t, y, y}); }, at_start, is_left_out};
}

Term EventFunctions::way_to_root() const {
  Term way = work_.never();
  for (std::size_t i = 0; i < carried_.size(); ++i) {
    if (is_timed(i)) continue;
    const Term own = carried(i).value / -work_.held(carried(i).rate);
    way = select(carried(i).rate < 0 && own < way, own, way);
  }
  return way;
}

Term EventFunctions::piles_up(const Root& root, Term end) const {
  // No model has this many roots in a row, all at nearly one time, unless they would never end.
  constexpr double most_crowded = 100;
  const Term size = greater(abs(root.at), abs(end) * std::sqrt(end.epsilon()));
  const Term is_crowded =
      abs(root.at - *last_root_) <= work_.slack(size) * (0.5 * std::pow(end.epsilon(), -0.25));
  crowded_roots_.set_if(root.is_found, select(is_crowded, *crowded_roots_ + 1, 0));
  last_root_.set_if(root.is_found, work_.held(root.at));

  // A bounce that turns again before its root is too small to follow, or none at all.
  Term is_smothered = work_.truth(false);
  for (std::size_t i = 0; i < carried_.size(); ++i) {
    const EventValue& last = root.values[i];
    const Term own = is_of_equality(i) ? is_bouncing(i) && last.is_crossed
                                       : !last.is_crossed && last.rate > *carried_[i].tolerated_rate;
    is_smothered = is_smothered || work_.noted(Note::is_smothered, own, static_cast<std::int64_t>(i));
    work_.noted(Note::is_crossed, last.is_crossed, static_cast<std::int64_t>(i));
  }
  return is_smothered || (root.is_found && *crowded_roots_ > most_crowded);
}

// A root moves with the inputs so as to keep its function at 0.
Term EventFunctions::lag_of(const Root& root, const Interpolant& path) const {
  Term lag = root.at.like(0);
  if (!has_derivatives(work_)) return lag;
  const EventValues values = at(path.at(path.time_at(root.at)));
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Term own = -work_.progress(drift(work_, values[i].value) / work_.held(values[i].rate));
    // A block at rest may be pushed off its root by next to nothing, at a time whose derivative is huge. If
    // that time matters, the instant finds it.
    const Term was_at_rest = work_.truth(work_.ode.sliding_field() != nullptr) && carried(i).value.is(0);
    lag = select(root.values[i].is_crossed && is_finite(own) && !was_at_rest, own, lag);
  }
  return lag;
}

Term EventFunctions::waits_for_release(std::size_t which) const {
  const Switches& switches = work_.ode.switches();
  if (which >= switches.event_function_count() || !switches.is_trigger(switches.switch_of(which)))
    return work_.truth(false);
  return work_.term(work_.ode.setting.frozen[switches.switch_of(which)]);
}

Term EventFunctions::is_released(std::size_t which, const EventValue& value) const {
  return value.is_crossed && waits_for_release(which);
}

Term EventFunctions::any_released(const EventValues& values) const {
  Term any = work_.truth(false);
  for (std::size_t i = 0; i < values.size(); ++i) any = any || is_released(i, values[i]);
  return any;
}

// Under a stiff method, the rates at the ends cannot rule out three roots.
EventFunctions::Landing EventFunctions::locate(const Interpolant& path, const EventValues& at_end,
                                               Term is_suspect) const {
  const Term length = abs(path.t1 - path.t0);
  std::vector<Term> is_ignored;
  Term is_needed = work_.truth(path.stiff_slope != nullptr || path.bridge != nullptr);
  for (std::size_t i = 0; i < at_end.size(); ++i) {
    is_ignored.push_back(work_.truth(!path.stiff_slope) && is_released(i, at_end[i]) &&
                         only_falls(carried(i), at_end[i], length));
    is_needed = is_needed || (!is_ignored[i] && may_have_root(i, at_end[i], length));
  }
  const Cell t(work_.flow, path.t1);
  const Cell is_root(work_.flow, work_.truth(false));
  const Cell lag(work_.flow, path.t1.like(0));
  work_.flow.branch(is_suspect && is_needed, [&] {
    const Landing landing = path.bridge ? search_bridge(path) : search(path, is_ignored);
    t.set(landing.t);
    is_root.set(landing.is_root);
    lag.set(landing.lag);
  });
  return {*t, *is_root, *lag};
}

EventFunctions::Landing EventFunctions::search_bridge(const Interpolant& path) const {
  const Cell lag(work_.flow, path.t1.like(0));
  const auto find_root = [&](const Interpolant& leaf, const std::vector<Term>& is_ignored) {
    const Landing landing = search(leaf, is_ignored);
    lag.set(landing.lag);
    return std::pair(landing.is_root, landing.t);
  };
  const auto [is_root, t] = crossings(*path.bridge).search(path.t1, find_root);
  return {t, is_root, *lag};
}

EventFunctions::Landing EventFunctions::search(const Interpolant& path,
                                               const std::vector<Term>& is_ignored) const {
  const auto evaluate = [&](Term point) {
    const Term t = path.time_at(point);
    EventValues values = at({t, path.state(t), path.derivative(t)});
    for (std::size_t i = 0; i < values.size(); ++i)
      values[i] = {select(!is_ignored[i], values[i].value, 1), select(!is_ignored[i], values[i].rate, 0),
                   values[i].is_crossed && !is_ignored[i]};
    return values;
  };
  const Term start = work_.progress(path.t0);
  const Term end = work_.progress(path.t1);
  const Root root = find_first_root(work_, start, evaluate(start), end, evaluate);
  const Term fails = work_.noted(Note::piles_up, piles_up(root, end));
  work_.fail_if(fails, Status::too_many_events);
  return {select(fails, path.t0, path.time_at(root.at)), root.is_found || fails,
          select(fails, start.like(0), lag_of(root, path))};
}

}  // namespace kernelc::solve
