#pragma once

#include <map>

#include "compiler/ir/phases.hpp"

namespace kernelc::print {

/// Each copy of the equations has temporary arrays of its own, which together would overflow a core's cache.
/// So buffers of reals that are never live together share their memory, in one pool for each type.
struct Overlay {
  Overlay() = default;
  /// Of the buffers that a sample does not carry from one phase to another.
  Overlay(const ir::Function& function, const ir::Phases& phases);

  std::map<ir::BufferId, std::int64_t> offsets;
  std::map<ir::Type, std::int64_t> pool_sizes;
};

}  // namespace kernelc::print
