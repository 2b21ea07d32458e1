#pragma once

#include "compiler/solve/control/step_control.hpp"
#include "compiler/solve/delays/history.hpp"
#include "compiler/solve/events/event_functions.hpp"
#include "compiler/solve/events/rebounds.hpp"
#include "compiler/solve/phase.hpp"

namespace kernelc::solve {

/// All that ends a step early or changes the equations: the times that are known ahead, the roots that have
/// to be found, and what happens at them. For a model with none, this lowers nothing.
class Events {
 public:
  using Landing = EventFunctions::Landing;

  /// What the end of an attempt says, at little cost.
  struct Outlook {
    EventValues values;
    Term may_have_root;
    Term ends_on_instant;
    Term has_drifted;  ///< off a surface, which an instant mends
  };

  /// Where the solution starts afresh.
  struct Restart {
    Point point;
    Term is_disturbed;  ///< whether the state or the equations may have changed
  };

  [[nodiscard]] static bool exist_in(const Ode& ode) {
    return ode.switches().count() > 0 || !ode.model().actions.empty();
  }

  /// `diffusion` is null without noise.
  Events(Workspace& work, StepControl& control, const Place& state, const PhaseCell& phase, Records& records,
         const Poise& poise, WatchedSlopes& slopes, History& history, const Diffusion* diffusion);

  [[nodiscard]] bool have_roots() const { return exist_ && !functions_.empty(); }

  /// Those whose times are not known ahead.
  [[nodiscard]] bool have_located_roots() const { return exist_ && !functions_.are_all_timed(); }
  [[nodiscard]] bool may_be_pending_at_start() const;
  /// Sets the phase if something happens at `t0`.
  void start(const Point& point);

  // An attempt, in order.
  void set_equations() { actions_.set_equations_for_step(); }
  /// `t_next`, or the next time that is known ahead.
  [[nodiscard]] Term limit(Term t_next) const;
  [[nodiscard]] Term reaches_tstop(Term t_next) const;
  [[nodiscard]] Outlook look_ahead(const Point& end, const Reading& reading,
                                   const std::optional<Interpolant>& sketch) const;
  /// Whether an attempt `is_spoiled`, or has no slope at its end, perhaps only because it went past a root.
  [[nodiscard]] Term is_blocked(Term is_spoiled, const Point& end) const;
  [[nodiscard]] Landing locate(const Interpolant& path, const Outlook& outlook) const;
  /// A `when` that has turned false inside a step makes an instant of its end.
  void note_releases_if(Term reaches_end, const Outlook& outlook) const;
  void move_if(Term has_moved, const Outlook& outlook) const;

  [[nodiscard]] Term are_pending() const;
  /// Whether an `at` or a timed switch is yet to come.
  [[nodiscard]] Term are_ahead() const { return *tstop_reach_ < work_.never(); }
  /// A sample whose steps have grown too short for the clock may yet be about to reach a root.
  void rise_to_root(const std::function<void(const Point&)>& on_arrival);
  /// Deals with an instant or a blocked attempt. Under `saved = after`, and at a `t0` from which a `when` can
  /// fire, an instant has two parts. This takes the **exact** one, and leaves what comes past it, as `t > 1`
  /// does, pending.
  [[nodiscard]] Restart resolve();

  [[nodiscard]] Term has_stopped() const { return actions_.has_stopped(); }
  /// For the outputs at the end.
  void finish() { actions_.set_equations_thawed(); }

 private:
  [[nodiscard]] bool has_tstops() const;
  void plan_next_tstop(const Point& point, const EventValues& values);
  void unblock();
  /// Says whether this is one; none in a model that has none.
  std::optional<Term> begin_exact_part();
  [[nodiscard]] bool may_rise_steeply() const;
  [[nodiscard]] Term is_stuck() const;

  Workspace& work_;
  StepControl& control_;
  const Place& state_;
  const PhaseCell& phase_;
  const Poise& poise_;
  WatchedSlopes& slopes_;
  History& history_;
  bool exist_;
  Actions actions_;
  EventFunctions functions_;
  std::optional<Rebounds> rebounds_;
  std::optional<Cell> last_split_;  ///< the last instant that had an exact part, as progress
  Cell tstop_;                      ///< the next time at which an `at` or a timed switch is due
  Cell tstop_reach_;                ///< a step with this much progress ends there
};

}  // namespace kernelc::solve
