#pragma once

#include "compiler/solve/workspace.hpp"

namespace kernelc::solve {

/// What a sample has to do next. `Retrace` starts and ends retracing. A root or a scheduled time leads to an
/// instant, and a spoiled attempt may be blocked; `Events::resolve` turns both back into stepping.
enum class Phase {
  stepping,    ///< make an attempt
  retracing,   ///< go over a step that has passed again, in pieces that can be interpolated
  at_instant,  ///< run the actions that are due, and freeze the switches anew
  blocked,     ///< get past a point beyond which the frozen equations have no value
};

class PhaseCell {
 public:
  explicit PhaseCell(Workspace& work) : cell_(work.flow, work.build.integer(0)) {}

  [[nodiscard]] Term is(Phase phase) const { return (*cell_).is(number(phase)); }
  void set(Phase phase) const { cell_.set((*cell_).like(number(phase))); }
  void set_if(Term condition, Phase phase) const { cell_.set_if(condition, number(phase)); }

 private:
  static double number(Phase phase) { return static_cast<double>(phase); }

  Cell cell_;
};

}  // namespace kernelc::solve
