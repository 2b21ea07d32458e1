#pragma once

#include "compiler/solve/events/actions.hpp"
#include "compiler/solve/events/crossings.hpp"
#include "compiler/solve/events/root_search.hpp"
#include "compiler/solve/steppers/interpolant.hpp"

namespace kernelc::solve {

/// The functions whose roots end a step: one or two for each switch, in the equations or in a condition,
/// and the exits from sliding. A sample carries their values where it stands.
class EventFunctions {
 public:
  /// Where a step ends once its roots are known.
  struct Landing {
    Term t;
    Term is_root;
    Term lag;  ///< 0, with the derivatives of a root's time
  };

  EventFunctions(Workspace& work, const Actions& actions, const WatchedSlopes& slopes);

  [[nodiscard]] bool empty() const { return carried_.empty(); }
  [[nodiscard]] bool are_all_timed() const;
  /// `reading` is of that point.
  [[nodiscard]] EventValues at(const Point& point, const Reading& reading) const;
  [[nodiscard]] EventValues at(const Point& point) const { return at(point, slopes_.read(point.t, point.y)); }
  void move_if(Term has_moved, const EventValues& values) const;
  /// At an instant, with their values on either side of it.
  void note_bounces(Term t, Term has_acted, Term has_kicked, const EventValues& before,
                    const EventValues& after) const;

  // Of the step from where the sample stands to a point `length` further, which has these `values`.
  [[nodiscard]] Term may_have_root(const EventValues& values, Term length,
                                   const std::optional<Interpolant>& sketch) const;

  /// Whether a trigger has turned false. Nothing happens at such a root, so the step's end will do for it.
  [[nodiscard]] Term any_released(const EventValues& values) const;

  /// `at_end` is of the step's end. Fails the sample, and stays at the step's start, if events pile up.
  [[nodiscard]] Landing locate(const Interpolant& path, const EventValues& at_end, Term is_suspect) const;
  /// How far off the next root is, at the present rates.
  [[nodiscard]] Term way_to_root() const;

 private:
  struct Carried {
    Cell value;
    Cell rate;
    /// Finite if an action has stopped it on the root that it had just passed, or sent it back. It must not
    /// then go on through faster than this.
    Cell tolerated_rate;
  };

  [[nodiscard]] bool is_timed(std::size_t which) const;
  [[nodiscard]] bool is_of_equality(std::size_t which) const;
  [[nodiscard]] Term is_pinned(std::size_t which) const;
  [[nodiscard]] Term is_bouncing(std::size_t which) const {
    return *carried_[which].tolerated_rate < work_.never();
  }
  [[nodiscard]] EventValue carried(std::size_t which) const;
  [[nodiscard]] Term may_have_root(std::size_t which, const EventValue& last, Term length) const;
  [[nodiscard]] Term is_released(std::size_t which, const EventValue& value) const;
  [[nodiscard]] Term waits_for_release(std::size_t which) const;
  [[nodiscard]] Crossings crossings(Bridge& bridge) const;
  [[nodiscard]] Landing search_bridge(const Interpolant& path) const;
  [[nodiscard]] Landing search(const Interpolant& path, const std::vector<Term>& is_ignored) const;
  [[nodiscard]] Term piles_up(const Root& root, Term end) const;
  [[nodiscard]] Term lag_of(const Root& root, const Interpolant& path) const;

  Workspace& work_;
  const Actions& actions_;
  const WatchedSlopes& slopes_;
  std::vector<Carried> carried_;
  Cell last_root_;
  Cell crowded_roots_;
};

}  // namespace kernelc::solve
