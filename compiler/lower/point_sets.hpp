// Coordinates of evenly spread points, as fractions of 64 bits. Each is uniform, taken alone. `scramble` is the
// same for all points and differs between dimensions, while `random` is the point's own.
#pragma once

#include "compiler/lower/flow.hpp"
#include "compiler/lower/random.hpp"

namespace kernelc::lower {

inline constexpr std::int64_t most_sobol_dimensions = 2048;
inline constexpr int sobol_digits = 32;

/// A constant buffer with the direction numbers of the first so many dimensions.
[[nodiscard]] ir::BufferId add_sobol_directions(ir::Builder& build, std::int64_t dimensions);

/// Only the low `sobol_digits` bits of `point` count.
[[nodiscard]] Value scrambled_sobol(Flow& flow, ir::BufferId directions, ir::Term dimension, ir::Term point,
                                    const RandomBlock& scramble, ir::Term random);

/// The points from 0 up to `strata` each fall in another of that many equal parts.
[[nodiscard]] Value latin_coordinate(Flow& flow, ir::Term point, ir::Term strata, const RandomBlock& scramble,
                                     ir::Term random);

}  // namespace kernelc::lower
