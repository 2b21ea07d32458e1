#pragma once

#include "compiler/replay/cause.hpp"

namespace kernelc::replay {

/// The values that went into an operation of the source.
struct Operands {
  std::vector<std::string> shown;  ///< `x = 1`: its own operands, and the names that they are made of
  ir::Values values;               ///< of those
  std::optional<std::int64_t> element;
};

/// Needs: an origin with a site, in `program.annotated`, which has just worked out these `values`.
[[nodiscard]] Operands read_operands(const Program& program, const ir::Origin& origin,
                                     const ir::ValueMap<std::optional<ir::Scalar>>& values);

}  // namespace kernelc::replay
