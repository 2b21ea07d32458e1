#pragma once

#include "compiler/sample_program.hpp"

namespace kernelc::gradient {

/// Moves the results of a kernel's loops over whole arrays, as in `w[i] / sum(w)`, into a table. A run does
/// such a loop once, and so must its gradient: the table's sum goes back through it, and not each sample's
/// adjoint.
void tabulate_shared_loops(SampleProgram& kernel);

}  // namespace kernelc::gradient
