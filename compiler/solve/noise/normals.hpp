#pragma once

#include <utility>

#include "compiler/ir/term.hpp"
#include "compiler/lower/random.hpp"

namespace kernelc::solve {

/// Pair number `count` of a stream of independent standard normals, as f64s. A step draws at least once, so
/// this takes a tenth of the time of a model's own `normal`. In return, a value is right to only 7 digits,
/// and lies within 7.5 standard deviations.
[[nodiscard]] std::pair<ir::Term, ir::Term> normal_pair(ir::Builder& build, const lower::RandomBlock& stream,
                                                        ir::Term count);

}  // namespace kernelc::solve
