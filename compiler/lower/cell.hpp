#pragma once

#include "compiler/ir/term.hpp"
#include "compiler/lower/flow.hpp"

namespace kernelc::lower {

/// A scalar variable, such as one that a sample carries from one step to the next.
class Cell {
 public:
  Cell(Flow& flow, Value initial) : flow_(&flow), slot_(flow.add_slot(initial)) {}

  ir::Term operator*() const { return {flow_->build, (*flow_)[slot_]}; }
  void set(Value value) const { (*flow_)[slot_] = value; }
  void set(bool value) const { set(flow_->build.boolean(value)); }
  void set_if(ir::Term condition, ir::Term::Operand value) const {
    set(select(condition, value.beside(**this), **this));
  }
  [[nodiscard]] Flow::Slot slot() const { return slot_; }

 private:
  Flow* flow_;
  Flow::Slot slot_;
};

}  // namespace kernelc::lower
