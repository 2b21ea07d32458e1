#pragma once

#include "compiler/solve/events/event_functions.hpp"
#include "compiler/solve/noise/diffusion.hpp"

namespace kernelc::solve {

/// Keeps a ball above its floor under noise.
///
/// Along a step, the drift is a straight line, which cannot show a small bounce. So a rebound is **under
/// way** from when an action stops a smooth event function on its root, or sends it back, until it is seen on
/// the **near side**, which it came from. Unless it rests, it counts as clear meanwhile: its switch is
/// **pinned** to that side. If a step ends with it beyond the root and heading further, its `when` fires
/// again.
class Rebounds {
 public:
  Rebounds(Workspace& work, const Diffusion& diffusion, Actions& actions, const EventFunctions& functions);

  [[nodiscard]] static bool are_possible_in(const Ode& ode);

  /// At the end of a step, which has these `values`.
  [[nodiscard]] Term need_instant(const EventValues& values) const;
  /// As `Actions::take_instant`.
  Actions::Effect take_instant(const Cell& clock, const Place& state);

 private:
  struct Rebound {
    std::size_t function;
    std::size_t which_switch;
    Cell is_under_way;
    Cell near_side;     ///< of the switch's outcomes
    Cell resting_rate;  ///< what rounding may leave of the rate at which it came
    Cell first_return;  ///< since it was last clear, as progress
  };
  /// The group has no outcome to pin, so a bounce that does not get clear fails the sample.
  struct Group {
    std::size_t function;
    Cell is_under_way;
  };

  /// Gives the functions as seen from their near sides, where a negative rate heads through the root.
  EventValues arrive(const Point& point);
  /// After actions. Says whether a switch has been pinned or let go.
  Term review(const Point& point, const EventValues& before, Term has_kicked);
  void review_group(const EventValue& before, const EventValue& after, Term is_rough, Term has_kicked) const;
  [[nodiscard]] Term group_sinks(const Point& point, const EventValue& value) const;

  void face_from_near_side_if(Term condition, const Rebound& rebound) const;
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
