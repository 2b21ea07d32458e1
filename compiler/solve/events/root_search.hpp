#pragma once

#include "compiler/solve/workspace.hpp"

/// Finds the first root of some event functions along a step, by Newton's method, safeguarded by bisection.
/// It knows them only by their values at the points that it asks for. All times here are progress.
namespace kernelc::solve {

/// An event function at one point.
struct EventValue {
  Term value;       ///< not negative until its root is passed
  Term rate;        ///< by progress
  Term is_crossed;  ///< this decides; the other two only guide the search
};

using EventValues = std::vector<EventValue>;

struct Root {
  Term is_found;
  Term at;      ///< just past the root, or else the end of the search
  Term before;  ///< the last point short of that where nothing had crossed
  EventValues values;
};

/// The tangents at the ends of an interval, each followed to its middle. A function that is convex there, or
/// a cubic, lies above the least of these and its two values.
[[nodiscard]] std::pair<Term, Term> midway_tangents(const EventValue& first, const EventValue& last,
                                                    Term width);

/// Whether a function may have two roots between two points. A value that is NaN says yes.
[[nodiscard]] Term may_dip(const EventValue& first, const EventValue& last, Term width);

/// Likewise where the rates may be off by a tenth; or whether it comes that close to 0 at either point.
[[nodiscard]] Term may_roughly_dip(const EventValue& first, const EventValue& last, Term width);

/// Whether it falls all the way between them, if it is convex there or a cubic.
[[nodiscard]] Term only_falls(const EventValue& first, const EventValue& last, Term width);

[[nodiscard]] Root find_first_root(Workspace& work, Term start, const EventValues& at_start, Term end,
                                   const std::function<EventValues(Term point)>& evaluate);

}  // namespace kernelc::solve
