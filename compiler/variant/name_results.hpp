#pragma once

#include "compiler/sample_program.hpp"
#include "module/variant.hpp"

namespace kernelc::variant {

/// Gives each kept output its plain name, and the place of the end value that had that name. Drops the
/// results that this makes needless, with the nodes that write them. Needs: the function as lowered.
void name_results(SampleProgram& program, const Variant& variant);

}  // namespace kernelc::variant
