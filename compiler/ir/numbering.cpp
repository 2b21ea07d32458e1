#include "compiler/ir/numbering.hpp"

#include <utility>

namespace kernelc::ir {
namespace {

std::uint32_t hash_of(const Node& node) {
  auto hash = static_cast<std::uint64_t>(node.immediate);
  const auto mix = [&](auto part) {
    hash = (hash ^ (hash >> 29) ^ static_cast<std::uint64_t>(part)) * 0x9E3779B97F4A7C15;
  };
  mix(node.op);
  for (const Value operand : node.slots) mix(operand);
  return hash >> 32;
}

}  // namespace

Value& Numbering::latest(const Node& node, const ValueMap<Node>& nodes) {
  if (2 * used_ >= slots_.size()) grow();
  const std::uint32_t hash = hash_of(node);
  for (std::size_t i = hash;; ++i) {
    Slot& slot = slots_[i & (slots_.size() - 1)];
    if (slot.value == Value::none) {
      ++used_;
      slot.hash = hash;
      return slot.value;
    }
    if (slot.hash == hash && nodes[slot.value] == node) return slot.value;
  }
}

void Numbering::grow() {
  for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(4 * slots_.size()))) {
    if (slot.value == Value::none) continue;
    std::size_t i = slot.hash;
    while (slots_[i & (slots_.size() - 1)].value != Value::none) ++i;
    slots_[i & (slots_.size() - 1)] = slot;
  }
}

}  // namespace kernelc::ir
