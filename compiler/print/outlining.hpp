#pragma once

#include "compiler/ir/phases.hpp"
#include "module/mode.hpp"

namespace kernelc::print {

[[nodiscard]] std::int64_t elements_in_buffers(const ir::Function& function);
/// Loops over such arrays have work enough of their own, so a CPU's step takes one vector, and has no strips.
[[nodiscard]] bool has_large_arrays(const ir::Function& function);

/// The time that LLVM and NVRTC take grows faster than a function's length. So in a long program, each long
/// region is outlined: printed as a series of functions.
class Outlining {
 public:
  Outlining(const ir::Function& function, const ir::Phases& phases, Device device);

  [[nodiscard]] static bool is_needed(const ir::Function& function, Device device);

  /// Nothing if the region is to be printed as it stands.
  [[nodiscard]] std::vector<ir::Region> of(const ir::Region& region) const;
  /// Whether a node is part of a **list**: a long stretch that only reads inputs, sets elements or writes
  /// results. On the CPU each list is outlined whole, with all its values in memory, so that loops can
  /// replace it.
  [[nodiscard]] bool is_listed(ir::Value node) const { return is_listed_[node]; }
  /// Whether a value is read outside the outlined function that makes it, and so must lie in memory.
  [[nodiscard]] bool is_passed_on(ir::Value value) const { return is_passed_on_[value]; }

 private:
  using Number = int;

  void find_lists(const ir::Region& region, bool is_start);
  void follow(const ir::Region& region, Number part);
  void follow(ir::Value value, Number part);
  void note_reads(std::span<const ir::Value> values, Number part);

  const ir::Function& function_;
  /// Nodes, with those inside a control.
  ir::ValueMap<int> length_;
  ir::ValueMap<Number> made_in_;
  ir::ValueMap<bool> is_passed_on_;
  ir::ValueMap<bool> is_listed_;
  Number count_ = 0;
};

}  // namespace kernelc::print
