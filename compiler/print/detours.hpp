#pragma once

#include <map>

#include "compiler/ir/phases.hpp"

namespace kernelc::print {

/// The code of a long branch of the step that is rare.
struct DetourCode {
  /// Its arm, after those nodes of the common path that are cheaper to repeat here than to store in each
  /// step.
  ir::Values nodes;
  /// What the branch and the nodes read, each once, apart from the nodes' own values.
  ir::Values reads;
};

[[nodiscard]] bool has_detours(const ir::Function& function, const ir::Phases& phases);
/// Whether one reads reals that a step would not otherwise store, such as its stages.
[[nodiscard]] bool stores_for_detours(const ir::Function& function, const ir::Phases& phases);

/// The code of each detour, by its branch's node.
[[nodiscard]] std::map<ir::Value, DetourCode> find_detours(const ir::Function& function,
                                                           const ir::Phases& phases);

}  // namespace kernelc::print
