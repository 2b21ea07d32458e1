// Every turn of the loop takes one step from where the sample stands, so there is one copy of the stages. An
// attempt that passes is not yet kept: side steps first look for a root inside it, and then visit the saved
// times and the peaks before that. Only then does the sample move, to the root or to the attempt's end.

#include <cmath>

#include "compiler/solve/actions.hpp"
#include "compiler/solve/integrate.hpp"
#include "compiler/solve/peaks.hpp"
#include "compiler/solve/saved_values.hpp"

namespace kernelc::solve {
namespace {

class EventIntegrator {
 public:
  EventIntegrator(Workspace& work, StepControl& control, lower::Interface& interface, const Tensor& y0)
      : work_(work),
        ode_(work.ode),
        flow_(work.flow),
        control_(control),
        state_(work.carry(y0)),
        slope_(work.carry(control.first_slope)),
        actions_(work, state_, control.t),
        saved_(work, interface),
        peaks_(work),
        search_(work, watch_count()) {}

  Outcome run() {
    flow_.branch((*work_.failure).is(0), [&] { saved_.take_due(work_.t0, state(), slope()); });
    const Cell go(flow_, (*work_.failure).is(0));
    flow_.steps(go.slot(), [&] {
      turn();
      go.set(can_step() || ((*work_.failure).is(0) && *is_at_instant_));
    });
    actions_.inform(work_.truth(true));
    Outcome outcome{state(), actions_.has_stopped(), {}};
    saved_.report(outcome.observed);
    peaks_.report(outcome.observed);
    return outcome;
  }

 private:
  /// A step, and what the equations say at its end.
  struct Trial {
    Term t;
    Step step;
    Reading reading;
  };

  Cell flag(bool initial) { return {flow_, work_.truth(initial)}; }
  Tensor state() { return work_.tensors.freeze(state_); }
  Tensor slope() { return work_.tensors.freeze(slope_); }
  [[nodiscard]] Term is_attempt() const { return !*is_searching_ && !*is_observing_; }

  [[nodiscard]] Term can_step() const {
    return (*work_.failure).is(0) && !actions_.has_stopped() && !(*control_.t).is(work_.t1) &&
           (!is_attempt() || control_.has_budget());
  }

  // A condition with an edge in a loop has no margin to guide the search, so its own change is bisected for.
  [[nodiscard]] bool watches_conditions() const { return !ode_.switches().in_loops().empty(); }
  [[nodiscard]] std::size_t watch_count() const {
    return ode_.switches().margin_count() + std::size_t{watches_conditions()};
  }

  std::vector<Watch> watches(Term t, const Tensor& y, const Reading& reading) {
    std::vector<Watch> all;
    Term any_crossed = work_.truth(false);
    if (ode_.switches().margin_count() > 0) {
      const Values rates = ode_.rates(t, y, reading.slope, [&](Value time, const Tensor& point) {
        return ode_.read(time, point).switches.distances;
      });
      for (std::size_t i = 0; i < rates.size(); ++i) {
        all.push_back({work_.term(reading.switches.distances[i]), work_.progress(work_.term(rates[i])),
                       work_.term(reading.switches.are_crossed[i]), work_.truth(true)});
        any_crossed = any_crossed || all.back().is_crossed;
      }
    }
    if (watches_conditions()) {
      const Term has_changed = actions_.has_changed(reading.conditions);
      all.push_back({select(has_changed, t.like(-1), 1), t.like(0),
                     has_changed && !(*is_thawed_ && any_crossed), work_.truth(true)});
    }
    return all;
  }

  void turn() {
    flow_.take_fault();
    flow_.branch(*is_at_instant_ || *must_read_again_, [&] {
      const Cell has_acted = flag(false);
      flow_.branch(*is_at_instant_, [&] { has_acted.set(actions_.take_instant()); });
      start_afresh(*has_acted);
    });

    actions_.inform(*is_thawed_);
    const Term unhindered = control_.next_time();
    const Term obstacle = lesser(actions_.next_time(), *next_switch_);
    const Term is_cut = work_.has_reached(unhindered, obstacle) &&
                        obstacle + work_.slack(work_.t1) < work_.progress(work_.t1);
    const Term t = select(is_attempt(), select(is_cut, work_.progress(obstacle), unhindered), *probe_);
    Trial trial{t, control_.step_to(t, state(), slope()), {}};
    trial.reading = trial.step.last_slope ? ode_.last_reading() : ode_.read(t, trial.step.solution);
    flow_.inherit(trial.reading.fault);
    flow_.inherit(trial.reading.conditions_fault);
    const Value fault = flow_.take_fault();
    flow_.branch(can_step(), [&] {
      judge(trial, fault, is_cut);
      flow_.branch(*is_searching_, [&] { search(trial); });
      flow_.branch(*is_observing_, [&] { observe(trial); });
    });
  }

  // Reads all that is kept about the point where the sample stands.
  void start_afresh(Term has_acted) {
    const Term t = *control_.t;
    const Tensor y = state();
    work_.fail_if(!work_.poison(y).is(0), Status::non_finite);
    actions_.inform(*is_thawed_);
    const Reading reading = ode_.read(t, y);
    work_.assign(slope_, reading.slope);
    start_fault_.set(reading.fault);
    const std::vector<Watch> watched = watches(t, y, reading);
    search_.note_bounces(*is_at_instant_, has_acted, watched);
    search_.stand_at(watched);
    peaks_.start_from(t, y, reading.slope);

    // From the distance at time 0, `t > 0.1` gives exactly 0.1.
    const Values at_zero = ode_.read(t.like(0), y).switches.distances;
    next_switch_.set(work_.never());
    for (std::size_t i = 0; i < at_zero.size(); ++i) {
      if (!ode_.switches().margin_is_timed(i)) continue;
      const Term root = work_.term(at_zero[i]) / -watched[i].rate;
      next_switch_.set_if(
          watched[i].rate < 0 && root > work_.progress(t) + work_.slack(t) && root < *next_switch_, root);
    }
    is_at_instant_.set(false);
    must_read_again_.set(false);
  }

  void give_up_step() {
    is_searching_.set(false);
    is_observing_.set(false);
    must_read_again_.set(true);
  }

  // Past a switch, a frozen arm may have no value. The attempt is then made again with the switches thawed.
  void judge(const Trial& trial, Value step_fault, Term is_cut) {
    const Term fault = select((*start_fault_).is(0), work_.term(step_fault), *start_fault_);
    const Term is_spoiled = !fault.is(0) || !work_.poison(trial.step.solution).is(0);
    const Term must_thaw = work_.truth(ode_.switches().count() > 0) && !*is_thawed_ &&
                           (is_spoiled || !work_.poison(trial.reading.slope).is(0));
    const auto thaw = [&] {
      control_.attempts.set_if(is_attempt(), *control_.attempts + 1);
      is_thawed_.set(true);
      give_up_step();
    };
    const auto judge_attempt = [&] {
      flow_.inherit(fault);
      const Term size = control_.size();
      is_searching_.set(control_.judge(trial.step, state(), trial.t, is_cut));
      if (paces_by_margins()) control_.shrink_to(lesser(control_.size(), size * 2));
      end_.set(trial.t);
      search_.begin(work_.progress(*control_.t), work_.progress(trial.t));
    };
    const auto retreat = [&] {
      give_up_step();
      work_.fail_if(work_.term(work_.keys.is_fixed),
                    select(fault.is(0), work_.code(Status::non_finite), work_.code(Status::invalid)));
      if (ode_.can_adapt()) control_.shrink_to(abs(*end_ - *control_.t) * 0.2);
    };
    const auto weigh = [&] {
      flow_.branch(is_attempt(), judge_attempt, [&] { flow_.branch(is_spoiled, retreat); });
    };
    const Term has_no_end = is_spoiled || !work_.poison(trial.reading.slope).is(0);
    flow_.branch(must_thaw, thaw,
                 [&] { flow_.branch(is_attempt() && has_no_end && can_leap(), [&] { leap(); }, weigh); });
  }

  // The equations may end at a root, as those of a tank that drains do, so that no step can cross it.
  [[nodiscard]] Term can_leap() const {
    if (ode_.model().actions.empty()) return work_.truth(false);
    const Term slack = work_.slack(*control_.t);
    const Term beyond = work_.progress(*control_.t) + search_.way_to_root() + slack;
    return search_.way_to_root() <= slack * 64 &&
           beyond < lesser(actions_.next_time(), work_.progress(work_.t1));
  }

  void leap() {
    const Term t = *control_.t;
    const Term time = work_.progress(search_.way_to_root() + work_.held(work_.slack(t)));
    work_.assign(state_, work_.advanced(state(), slope(), time));
    control_.t.set(t + time);
    control_.attempts.set(*control_.attempts + 1);
    is_at_instant_.set(true);
    is_thawed_.set(false);
  }

  // Error control knows nothing of a switch such as sin(t) > 0, and would step over many of its periods.
  [[nodiscard]] bool paces_by_margins() const {
    return ode_.can_adapt() && ode_.switches().has_one_curved_in_time();
  }

  [[nodiscard]] Term is_too_long(Term t, const std::vector<Watch>& watched) const {
    Term is_wild = work_.truth(false);
    if (!paces_by_margins()) return is_wild;
    for (std::size_t i = 0; i < ode_.switches().margin_count(); ++i) {
      if (ode_.switches().margin_is_curved_in_time(i))
        is_wild = is_wild || search_.is_wild(i, work_.progress(t), watched[i]);
    }
    const Term shortest = greater(abs(work_.t1 - work_.t0) * std::sqrt(t.epsilon()), work_.slack(t) * 8);
    const Term is_first_look = t.is(*end_) && search_.behind().is(work_.progress(*control_.t));
    return is_wild && is_first_look && !work_.term(work_.keys.is_fixed) && abs(t - *control_.t) > shortest;
  }

  void aim_at(Term progress) {
    const Term time = work_.progress(progress);
    probe_.set(select(time.is(*end_), *end_, work_.held(time)));
  }

  void search(const Trial& trial) {
    const std::vector<Watch> watched = watches(trial.t, trial.step.solution, trial.reading);
    const auto halve = [&] {
      is_searching_.set(false);
      control_.shrink_to(abs(trial.t - *control_.t) * 0.5);
    };
    flow_.branch(is_too_long(trial.t, watched), halve, [&] { examine(trial, watched); });
  }

  void examine(const Trial& trial, const std::vector<Watch>& watched) {
    const RootSearch::Verdict verdict = search_.examine(work_.progress(trial.t), watched);
    work_.fail_if(verdict.is_smothered, Status::too_many_events);
    aim_at(verdict.next);
    const Term is_settled = verdict.is_root || (verdict.is_clear && trial.t.is(*end_));
    is_searching_.set(!is_settled);
    is_observing_.set(is_settled && (*work_.failure).is(0));
    is_root_.set(verdict.is_root);
    end_.set_if(is_settled, trial.t);
    peaks_.begin(work_.progress(*control_.t), work_.progress(*end_));

    // A root moves with the inputs so as to keep its watch at 0.
    lag_.set(trial.t.like(0));
    for (std::size_t i = 0; i < watched.size() && !work_.lowering.directions.empty(); ++i) {
      const Term lag = -work_.progress(work_.drift(watched[i].distance) / work_.held(watched[i].rate));
      lag_.set_if(watched[i].is_crossed && is_finite(lag), lag);
    }
  }

  void observe(const Trial& trial) {
    const dsl::Model& model = ode_.model();
    if (model.saved.empty() && model.peaks.empty()) return move_to(trial);
    const auto aim_no_further_than = [&](Term progress) {
      const Term saved = saved_.next_time();
      aim_at(select(saved + work_.slack(work_.progress(progress)) < progress, saved, progress));
    };
    const Term point = work_.progress(trial.t);
    const auto visit = [&] {
      const Term is_end = trial.t.is(*end_);
      const RootSearch::Verdict verdict =
          peaks_.examine(trial.t, trial.step.solution, trial.reading.slope, is_end, *lag_);
      flow_.branch(verdict.is_clear,
                   [&] { saved_.take_due(trial.t, trial.step.solution, trial.reading.slope); });
      aim_no_further_than(verdict.next);
      flow_.branch(verdict.is_clear && is_end, [&] { move_to(trial); });
    };
    flow_.branch(
        saved_.next_time() + work_.slack(trial.t) < point, [&] { aim_no_further_than(point); }, visit);
  }

  void move_to(const Trial& trial) {
    // No model has this many roots in a row, all at nearly one time, unless they would never end.
    constexpr double most_crowded = 100;
    const Term is_crowded = abs(trial.t - *control_.t) <= search_.crowded_gap();
    crowded_roots_.set(select(is_crowded, *crowded_roots_ + 1, 0));
    work_.fail_if(*is_root_ && *crowded_roots_ > most_crowded, Status::too_many_events);

    work_.assign(state_, work_.drifted(trial.step.solution, trial.reading.slope, *lag_));
    work_.assign(slope_, trial.reading.slope);
    start_fault_.set(work_.build.integer(0));
    control_.t.set(work_.lowering.directions.empty() ? trial.t : trial.t + *lag_);
    control_.accepted.set(*control_.accepted + 1);
    control_.pass_grid_point(false);
    is_at_instant_.set(*is_root_ || work_.has_reached(trial.t, lesser(actions_.next_time(), *next_switch_)) ||
                       actions_.has_changed(trial.reading.conditions));
    is_observing_.set(false);
    is_thawed_.set(false);
  }

  Workspace& work_;
  Ode& ode_;
  lower::Flow& flow_;
  StepControl& control_;
  Place state_;
  Place slope_;
  Actions actions_;
  SavedValues saved_;
  Peaks peaks_;
  RootSearch search_;

  // About the point where the sample stands.
  Cell is_at_instant_ = flag(true);
  Cell must_read_again_ = flag(false);

  Cell is_thawed_ = flag(false);
  Cell start_fault_{flow_, work_.build.integer(0)};
  Cell next_switch_{flow_, work_.never()};  ///< as progress
  Cell crowded_roots_{flow_, work_.t0.like(0)};

  // About an attempt that has passed.
  Cell is_searching_ = flag(false);
  Cell is_observing_ = flag(false);
  Cell is_root_ = flag(false);
  Cell end_{flow_, work_.t0};
  Cell probe_{flow_, work_.t0};
  Cell lag_{flow_, work_.t0.like(0)};  ///< 0, with the derivatives of a root's time
};

}  // namespace

Outcome integrate_with_events(Workspace& work, StepControl& control, lower::Interface& interface,
                              const Tensor& y0) {
  return EventIntegrator(work, control, interface, y0).run();
}

}  // namespace kernelc::solve
