#pragma once

#include "compiler/ir/function.hpp"

namespace kernelc::ir {

/// Finds the latest value that equals a node. Every pass asks this of every node, so it is a flat table: a
/// standard map took half of their time on large programs.
class Numbering {
 public:
  /// `Value::none` if there is none yet, and then the caller must store one that `nodes` has.
  [[nodiscard]] Value& latest(const Node& node, const ValueMap<Node>& nodes);

 private:
  struct Slot {
    std::uint32_t hash = 0;
    Value value = Value::none;
  };

  void grow();

  std::vector<Slot> slots_ = std::vector<Slot>(256);  ///< a power of two, and at most half full
  std::size_t used_ = 0;
};

}  // namespace kernelc::ir
