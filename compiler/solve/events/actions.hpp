#pragma once

#include <deque>

#include "compiler/solve/events/action_blocks.hpp"
#include "compiler/solve/events/consistency.hpp"
#include "compiler/solve/events/queue.hpp"
#include "compiler/solve/events/records.hpp"
#include "compiler/solve/events/schedule.hpp"
#include "compiler/solve/events/sliding.hpp"
#include "compiler/solve/events/watched_slopes.hpp"

namespace kernelc::solve {

/// A model's `when`s and `at`s, with the vars and the frozen switches, which change only at their instants.
class Actions {
 public:
  /// What the actions of an instant have done.
  struct Effect {
    Term has_acted;
    Term has_kicked;      ///< one of them assigns to a state
    Term has_intervened;  ///< or to a var that the solution depends on
    Term has_flipped;     ///< a switch of the equations
  };

  Actions(Workspace& work, const Place& state, StepControl& control, Records& records, const Poise& poise,
          const WatchedSlopes& slopes);

  /// These tell the equations the vars and the switches as they are now.
  void set_equations_for_step();
  void set_equations_thawed() { set_equations(true, true); }
  /// While thawed, the switches that guard a domain follow their arguments within a step.
  [[nodiscard]] Term is_thawed() const { return *is_thawed_; }
  void thaw() const { is_thawed_.set(true); }
  void refreeze_if(Term condition) const;

  /// Whether `t0` is an instant.
  [[nodiscard]] Term are_due_at_start();
  /// Whether a timed switch is about to differ from its frozen outcome.
  [[nodiscard]] Term is_switch_due(Term t);
  /// The next `at` or queued firing, as progress.
  [[nodiscard]] Term next_time() const;
  /// Whether a condition differs from what it was at the last instant.
  [[nodiscard]] Term has_changed(const Values& conditions) const;
  /// Runs all that happens now, and freezes the switches as they are just after it.
  Effect take_instant();
  /// While this holds, an instant leaves out the timed switches that flip only past it, as `t > 1` does.
  void read_time_exactly_if(std::optional<Term> condition) { reads_time_exactly_ = condition; }
  [[nodiscard]] Term has_stopped() const { return *has_stopped_; }

  // For `Rebounds`. An instant leaves a switch that is pinned as it is.
  void allow_pins();
  [[nodiscard]] Term is_pinned(std::size_t which) const {
    return pinned_.empty() ? work_.truth(false) : *pinned_[which];
  }
  void set_pinned(std::size_t which, Term is_pinned) const { pinned_[which].set(is_pinned); }
  [[nodiscard]] Term outcome(std::size_t which) const { return *frozen_[which]; }
  void impose_if(Term condition, std::size_t which, Term outcome) const {
    frozen_[which].set_if(condition, outcome);
  }
  /// The conditions that those outcomes make false can fire again.
  void rearm_conditions();

 private:
  using Revision = std::function<Term(Term before_actions)>;

  void set_equations(bool thaws_timed, bool thaws_located);
  [[nodiscard]] Values outcomes_after(Term t);
  [[nodiscard]] bool follows_argument(std::size_t which) const {
    return !work_.ode.switches().is_equality(which);
  }
  void move_reference_if(Term condition);
  Reading freeze_located(Term t);
  void restore_constraints();
  [[nodiscard]] Term has_flipped_since(const Values& outcomes) const;
  Values freeze_switches(Term t);
  void revise_start(Term before_actions);
  Values settle_switches(Term before_actions, const Revision& revise);
  bool run(const dsl::Action& action, Term t, const Values& arguments);
  Term passes_guard(const dsl::Action& action, Term has_turned);
  std::vector<Term> begin_round(const Values& conditions, Term is_first, const std::vector<Cell>& turn_times,
                                const Sliding::Instant& sliding);
  void run_queued(const std::function<void(const dsl::Action&, const Values& captures, Term time)>& fire);
  Effect run_rounds(const std::vector<Cell>& turn_times, const Cell& stop_time, const Revision& revise,
                    const Sliding::Instant& sliding);

  // Things that happen at one instant may each move in their own way with the inputs, so for derivatives the
  // clock is set to the time of each in turn.
  void set_clock(Term time, bool thaws_located);
  std::vector<Term> switch_times(const Reading& reading);
  void flip_in_turn(const std::vector<Cell>& turn_times, const Revision& revise,
                    const Sliding::Instant& sliding);

  Workspace& work_;
  const Place& state_;
  const Cell& clock_;
  Records& records_;
  const Poise& poise_;
  const WatchedSlopes& slopes_;
  std::vector<Place> vars_;
  std::vector<Cell> frozen_;
  std::vector<Cell> pinned_;
  std::vector<Place> reference_;  ///< of the group of switches
  std::vector<Cell> were_true_;
  Term fires_at_start_;
  std::deque<Schedule> schedules_;
  std::optional<Queue> queue_;
  std::optional<Term> reads_time_exactly_;
  ActionBlocks blocks_;
  Sliding sliding_;
  Consistency consistency_;
  Cell is_thawed_;
  Cell has_stopped_;
};

}  // namespace kernelc::solve
