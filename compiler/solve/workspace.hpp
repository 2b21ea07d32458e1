#pragma once

#include <limits>

#include "compiler/ir/term.hpp"
#include "compiler/lower/cell.hpp"
#include "compiler/solve/problem/ode.hpp"

namespace kernelc::solve {

using ir::Term;
using lower::Cell;
using lower::Note;

/// A point of the solution.
struct Point {
  Term t;
  Tensor y;
  Tensor slope;
};

using SlopeField = std::function<Tensor(Term t, const Tensor& y)>;

/// What the parts of a solver build with. Some reckon in progress, which is the time with the sign that makes
/// it grow.
struct Workspace {
  Workspace(Ode& equations, lower::Lowering& shared, lower::Flow& solver_flow, const Keys& solve_keys);

  [[nodiscard]] Term term(Value value) const { return {build, value}; }
  [[nodiscard]] Term code(Status status) const {
    return term(build.integer(static_cast<std::int64_t>(status)));
  }
  [[nodiscard]] Term real(const dsl::Number& number) const {
    return term(lowering.constant(dsl::Kind::real, number));
  }
  [[nodiscard]] Term element(const Tensor& vector, Value position) {
    return term(tensors.read(vector, position));
  }
  [[nodiscard]] Term element(const Place& vector, Value position);
  /// These are for code that seldom runs. To keep it short, they loop over all but the smallest states.
  void for_each_element(const std::function<void(Value position)>& action);
  [[nodiscard]] Term any_element(const std::function<Term(Value position)>& holds);
  [[nodiscard]] Term largest_element(const std::function<Term(Value position)>& size);
  [[nodiscard]] Place carry_elements(const Elements& initial);
  /// An element of a vector that is unlikely to miss any mode of the equations. `seed` is a whole real.
  [[nodiscard]] Term scattered(Value position, Term seed) const;
  [[nodiscard]] Term truth(bool value) const { return term(build.boolean(value)); }
  [[nodiscard]] Term never() const { return t0.like(std::numeric_limits<double>::infinity()); }
  [[nodiscard]] Term held(Term value) const { return term(lowering.held(value)); }
  /// Times that are this close are one instant.
  [[nodiscard]] Term slack(Term time) const;
  /// Below a few units in the last place of `time`, the times of a step's stages cannot be told apart.
  [[nodiscard]] Term smallest_step(Term time) const;
  /// The length of the span; or if that has no end, of the part up to `time`.
  [[nodiscard]] Term span_at(Term time) const { return abs(select(is_endless, time, t1) - t0); }
  [[nodiscard]] Term progress(Term time) const { return time * direction; }
  /// Whether the sample, at `time`, has got as far as `progress`. At the end, it has got as far as all of the
  /// span.
  [[nodiscard]] Term has_reached(Term time, Term goal) const;

  /// Keeps the first failure.
  void fail_if(Term condition, Term status) const { failure.set_if((*failure).is(0) && condition, status); }
  void fail_if(Term condition, Status status) const { fail_if(condition, code(status)); }
  Term take_fault() { return term(flow.take_status()); }
  void fail_on(Value fault) { fail_on(fault, truth(true)); }
  void fail_on(Value fault, Term condition);
  /// For a value that is merely NaN after any other fault.
  void fail_if_past_is_lost(Value fault);
  [[nodiscard]] Term is_sound() const { return (*failure).is(0); }

  /// These show a value to a replay, and otherwise lower nothing.
  Term noted(Note note, Term value, std::int64_t position = 0) const {
    lowering.probes.note(note, position, value);
    return value;
  }
  void note(Note note, const Tensor& vector) { lowering.probes.note(note, tensors, {&vector, 1}); }

  void repeat_while(const Cell& goes_on, const lower::Flow::Action& body) {
    flow.repeat(
        build.integer(0), build.integer(ir::IntRange{}.most), false, [&](Value) { body(); }, goes_on.slot());
  }

  /// 0, or NaN if an element is not finite: one operation for each element, and one test for them all.
  Term poison(const Tensor& vector);
  Place carry(const Tensor& initial);
  void assign(const Place& place, const Tensor& value) { tensors.assign(place, tensors.elements(value)); }
  void assign_if(Term condition, const Place& place, const Tensor& value);
  /// The same vector, as values of their own. Looking at it then has no say in how the steps are rounded.
  Tensor isolated(const Tensor& vector);
  /// Likewise one element, with no derivative.
  [[nodiscard]] Term observed(const Tensor& vector, Value position) {
    return held(element(vector, position)).with(Op::isolate);
  }
  /// M times the vector, which leaves out the algebraic elements.
  Tensor times_mass(const Tensor& vector);
  /// `y` after a time so brief that the slope does not change.
  Tensor advanced(const Tensor& y, const Tensor& slope, Term time);

  Ode& ode;
  lower::Lowering& lowering;
  ir::Builder& build;
  lower::Flow& flow;
  lower::Tensors tensors;
  const Keys& keys;
  Term t0;
  Term is_endless;  ///< whether the key `t1` is infinite. The member is then merely very large
  Term t1;
  Term direction;
  Cell failure;
};

/// Gives 0 for a derivative that is not finite, as that of `sqrt(y)` at 0. A step from such a point then has
/// a lower order, which error control sees; otherwise no step could leave it.
[[nodiscard]] inline Term finite_or_zero(Term derivative) {
  return select(is_finite(derivative), derivative, 0);
}

}  // namespace kernelc::solve
