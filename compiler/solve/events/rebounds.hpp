#pragma once

#include "compiler/solve/events/event_functions.hpp"
#include "compiler/solve/noise/diffusion.hpp"

namespace kernelc::solve {

/// Keeps a ball above its floor under noise.
///
/// Along a step, the drift is a straight line, which cannot show a small bounce. So a rebound is **under
/// way** from when an action stops an event function on its root, or sends it back. Unless its rate is
/// then 0, its switch is **pinned** to the **near side**, which it came from.
///
/// The rebound is over when a step ends with the function on that side, or at rest. If a step ends with it
/// beyond the root and heading further, its `when` fires again.
class Rebounds {
 public:
  Rebounds(Workspace& work, const Diffusion& diffusion, Actions& actions, const EventFunctions& functions);

  [[nodiscard]] static bool are_possible_in(const Ode& ode);

  /// Whether a step whose end has these `values` must be followed by an instant.
  [[nodiscard]] Term need_instant(const EventValues& values) const;
  /// As `Actions::take_instant`.
  Actions::Effect take_instant(const Cell& clock, const Place& state);

 private:
  struct Rebound {
    std::size_t function;
    std::size_t which_switch;
    Cell is_under_way;
    Cell near_side;     ///< the switch's outcome there
    Cell resting_rate;  ///< what rounding may leave of the rate at which it came
    Cell lowest;        ///< of its values since it was last on the near side
    Cell lows;          ///< how often that has been beaten
  };
  /// The switches in loops that are not unrolled. They have no outcome to pin, so a bounce that a step cannot
  /// show fails the sample.
  struct Group {
    std::size_t function;
    Cell is_under_way;
  };

  /// Ends the rebounds that are over, and lets the `when` of one that falls again fire. Gives the functions
  /// as seen from their near sides, where a negative rate heads through the root.
  EventValues arrive(const Point& point);
  /// After actions. Says whether a switch has been pinned or let go.
  Term review(const Point& point, const EventValues& before, Term has_kicked);
  [[nodiscard]] Term sinks(const Rebound& rebound, const EventValue& value, Term falls, Term rises) const;
  [[nodiscard]] Term group_sinks(const Point& point, const EventValue& value) const;

  void face_from_near_side_if(Term condition, const Rebound& rebound) const;
  /// Whether noise moves each function more than a step misses of its drift. Those have no rebounds.
  [[nodiscard]] std::vector<Term> are_rough(const Point& point, const EventValues& values) const;
  [[nodiscard]] Term has_stayed(const EventValue& before, const EventValue& after) const;

  Workspace& work_;
  const Diffusion& diffusion_;
  Actions& actions_;
  const EventFunctions& functions_;
  std::vector<Rebound> rebounds_;
  std::optional<Group> group_;
};

}  // namespace kernelc::solve
