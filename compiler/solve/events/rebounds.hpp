#pragma once

#include "compiler/solve/events/event_functions.hpp"
#include "compiler/solve/noise/diffusion.hpp"

namespace kernelc::solve {

/// Keeps a ball above its floor under noise.
///
/// An event function that no noise drives directly, such as a height, is a straight line along a step, which
/// cannot show a small bounce. So once an action has sent it back from its root, it counts as clear: its
/// switch is **held** on the side that it came from. When a step ends beyond the root, and heading further,
/// the hold ends, and the `when` fires again.
class Rebounds {
 public:
  Rebounds(Workspace& work, const Diffusion& diffusion, Actions& actions, const EventFunctions& functions);

  [[nodiscard]] static bool are_possible_in(const Ode& ode);

  /// The end of each step is then an instant.
  [[nodiscard]] Term are_under_way() const;

  // `before` is of the functions as the sample has arrived.
  void begin_instant(Term t, const Tensor& y, const EventValues& before);
  void end_instant(Term t, const Tensor& y, const EventValues& before, Term has_intervened, Term has_kicked);

 private:
  struct Rebound {
    std::size_t function;
    std::size_t which_switch;
    Cell near_side;  ///< of the switch's outcomes
    Cell far_side;
    Cell first_return;  ///< since it was last clear, as progress
  };
  /// The group has no outcome to hold, so a bounce that does not get clear fails the sample.
  struct Group {
    std::size_t function;
    Cell must_clear;
  };

  /// With each switch that has just been crossed frozen as it was before.
  [[nodiscard]] EventValues from_near_sides(const Point& point, const EventValues& before);
  [[nodiscard]] std::vector<Term> are_driven_directly(const Point& point) const;
  [[nodiscard]] Term is_on_root(const EventValue& before, const EventValue& after) const;

  Workspace& work_;
  const Diffusion& diffusion_;
  Actions& actions_;
  const EventFunctions& functions_;
  std::vector<Rebound> rebounds_;
  std::optional<Group> group_;
};

}  // namespace kernelc::solve
