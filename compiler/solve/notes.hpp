// What the solver shows to a replay. For any other program, these lower nothing.
#pragma once

#include "compiler/solve/workspace.hpp"

namespace kernelc::solve {

/// The keys, and where the switches are in the source.
void note_problem(Workspace& work);
/// Where the sample stands. The vars may be left out if they have not changed.
void note_point(Workspace& work, Term t, const Tensor& y, std::span<const Tensor> vars = {});
/// Needs: the equations set for the step.
void note_step(Workspace& work, Term t, const Tensor& y, Term t_next);
void note_verdict(Workspace& work, Term is_counted, Term is_blocked, Term is_accepted);
/// After it has run.
void note_action(Workspace& work, const dsl::Action& action, Term t, const Place& state,
                 const std::vector<Place>& vars);

}  // namespace kernelc::solve
