#pragma once

#include "compiler/gradient/nesting.hpp"
#include "compiler/ir/dataflow.hpp"

namespace kernelc::gradient {

/// Which values and buffers have an adjoint: those on a smooth path from a `wrt` to an `objective`.
class AdjointFlow {
 public:
  /// With a probe, what stands still at a point with no finite slope is held already.
  AdjointFlow(const ir::Function& program, bool lacks_probe);

  [[nodiscard]] bool is_active(ir::Value value) const { return is_active_[value]; }
  [[nodiscard]] bool is_active(ir::BufferId buffer) const { return is_active_[flow.value_of(buffer)]; }
  /// Whether the reverse sweep has anything to do at a node, or inside it.
  [[nodiscard]] bool has_work(ir::Value node) const { return has_work_[node]; }
  /// Whether it leads to a point with no finite slope, as that of `sqrt` at 0.
  [[nodiscard]] bool may_be_infinite(ir::Value value) const { return may_be_infinite_[value]; }
  /// The active values from outside a control that its regions read.
  [[nodiscard]] ir::Values active_inputs(ir::Value control) const;
  /// Likewise for nodes that follow one another.
  [[nodiscard]] ir::Values active_inputs(const ir::Region& region) const;
  /// The operands that an adjoint passes on to, by their positions.
  [[nodiscard]] std::vector<std::size_t> active_operands(ir::Value node) const;

  const ir::Function& function;
  const ir::Dataflow flow;
  const Nesting nesting;

 private:
  [[nodiscard]] ir::ValueMap<bool> upstream_of(ir::Values pending, const ir::ValueMap<bool>& within) const;
  bool find_work(const ir::Region& region);
  [[nodiscard]] ir::Values active_outside(ir::Values reads, Nesting::Span span) const;

  ir::ValueMap<bool> is_active_;
  ir::ValueMap<bool> may_be_infinite_;
  ir::ValueMap<bool> has_work_;
};

}  // namespace kernelc::gradient
