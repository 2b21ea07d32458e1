#pragma once

#include "compiler/gradient/targets.hpp"
#include "compiler/ir/term.hpp"

namespace kernelc::gradient {

inline constexpr std::int64_t probe_direction = 0;

/// The one direction in which a model's solver follows a tangent, to choose steps that suit the gradient. All
/// that the gradient is by moves at once. Each element's rate is its size, times a number from 1 to 2 with
/// any sign, so that the effects of two cannot cancel.
class Probe {
 public:
  /// Adds a table of rates for each small array, which a step may read whole.
  Probe(ir::Builder& build, Description& description, const Targets& targets);

  /// A `wrt`, with that tangent.
  [[nodiscard]] ir::Value moving(ir::Value mark) const;

 private:
  [[nodiscard]] ir::Term rate_of(std::int64_t input, ir::Term position, ir::Term value) const;
  void add_table(std::int64_t input, std::int64_t size);

  ir::Builder& build_;
  Description& description_;
  std::map<std::int64_t, std::int64_t> tables_;
};

}  // namespace kernelc::gradient
