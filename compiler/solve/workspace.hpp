#pragma once

#include <limits>

#include "compiler/ir/term.hpp"
#include "compiler/solve/ode.hpp"

namespace kernelc::solve {

using ir::Term;

/// A scalar that a sample carries from one step to the next.
class Cell {
 public:
  Cell(lower::Flow& flow, Value initial) : flow_(&flow), slot_(flow.add_slot(initial)) {}

  Term operator*() const { return {flow_->build, (*flow_)[slot_]}; }
  void set(Value value) const { (*flow_)[slot_] = value; }
  void set(bool value) const { set(flow_->build.boolean(value)); }
  void set_if(Term condition, Term::Operand value) const {
    set(select(condition, value.beside(**this), **this));
  }
  [[nodiscard]] lower::Flow::Slot slot() const { return slot_; }

 private:
  lower::Flow* flow_;
  lower::Flow::Slot slot_;
};

/// What the parts of a solver build with. Some reckon in progress, which is the time with the sign that makes
/// it grow.
struct Workspace {
  Workspace(Ode& equations, lower::Lowering& shared, lower::Flow& solver_flow, const Keys& solve_keys);

  [[nodiscard]] Term term(Value value) const { return {build, value}; }
  [[nodiscard]] Term code(Status status) const {
    return term(build.integer(static_cast<std::int64_t>(status)));
  }
  [[nodiscard]] Term truth(bool value) const { return term(build.boolean(value)); }
  [[nodiscard]] Term never() const { return t0.like(std::numeric_limits<double>::infinity()); }
  [[nodiscard]] Term held(Term value) const { return term(lowering.held(value)); }
  /// 0, with the derivatives of `value`.
  [[nodiscard]] Term drift(Term value) const;
  /// Times that are this close are one instant.
  [[nodiscard]] Term slack(Term time) const;
  [[nodiscard]] Term progress(Term time) const { return time * direction; }
  /// Whether the sample, at `time`, has got as far as `progress`. At the end, it has got as far as all of the
  /// span.
  [[nodiscard]] Term has_reached(Term time, Term goal) const;

  /// Keeps the first failure.
  void fail_if(Term condition, Term status) const { failure.set_if((*failure).is(0) && condition, status); }
  void fail_if(Term condition, Status status) const { fail_if(condition, code(status)); }
  Term take_fault() { return term(flow.take_status()); }
  void fail_on(Value fault);

  /// 0, or NaN if an element is not finite: one operation for each element, and one test for them all.
  Term poison(const Tensor& vector);
  Place carry(const Tensor& initial);
  void assign(const Place& place, const Tensor& value) { tensors.assign(place, tensors.elements(value)); }
  /// `y` after a time so brief that the slope does not change.
  Tensor advanced(const Tensor& y, const Tensor& slope, Term time);
  /// `y` after a time that is 0, but may have derivatives.
  Tensor drifted(const Tensor& y, const Tensor& slope, Term time);

  Ode& ode;
  lower::Lowering& lowering;
  ir::Builder& build;
  lower::Flow& flow;
  lower::Tensors tensors;
  const Keys& keys;
  Term t0;
  Term t1;
  Term direction;
  Cell failure;
};

}  // namespace kernelc::solve
