#pragma once

#include "compiler/solve/workspace.hpp"

namespace kernelc::solve {

/// Runs the statements of actions. One that has a fault changes nothing, so that the sample reports where it
/// got to. Small vars are copied for that. A large one is changed where it lies, once a rehearsal on its twin
/// has found no fault. Only what the fault depends on is left of a rehearsal, which is mostly a check of an
/// index, and no twin.
class ActionBlocks {
 public:
  /// The equations must hold the initial vars.
  ActionBlocks(Workspace& work, const Place& state, const std::vector<Place>& vars);

  /// Says whether it may assign to a state. The equations must have been told the vars and the switches.
  /// The `arguments` are the index of an `at`, or the captures of a `when`.
  bool run(const dsl::Action& action, Term t, const Values& arguments, const Cell& has_stopped);

 private:
  struct Outcome {
    Value fault;
    Value has_stopped;
    Tensor state;
    std::vector<Tensor> vars;
    Values draws;
  };

  Outcome execute(const dsl::Action& action, Term t, const Values& arguments, Term has_stopped,
                  bool rehearses);

  Workspace& work_;
  const Place& state_;
  const std::vector<Place>& vars_;
  /// By the var's position. Each equals its var for as long as the sample is sound.
  std::map<std::size_t, Place> twins_;
  std::vector<Cell> draws_;  ///< the number of the next draw of each of the model's `drawing_names`
};

}  // namespace kernelc::solve
