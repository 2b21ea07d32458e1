#pragma once

#include <array>

#include "compiler/gradient/targets.hpp"
#include "compiler/ir/term.hpp"

namespace kernelc::gradient {

/// A direction in which a model's solver follows a tangent, to choose steps that suit the gradient. All that
/// the gradient is by moves at once, each element at a pseudo-random rate, so that their effects do not
/// cancel.
enum class Probe : std::uint8_t {
  relative,  ///< times the element's size, so that no unit matters; but that hides one which is nearly 0
  absolute,
};
inline constexpr std::array all_probes = {Probe::relative, Probe::absolute};

[[nodiscard]] constexpr std::int64_t direction_of(Probe probe) { return static_cast<std::int64_t>(probe); }

class Probes {
 public:
  /// Adds tables of rates for each small array, which a step may read whole.
  Probes(ir::Builder& build, Description& description, const Targets& targets);

  /// A `wrt`, with those tangents.
  [[nodiscard]] ir::Value moving(ir::Value mark) const;

 private:
  [[nodiscard]] ir::Term rate_of(Probe probe, std::int64_t input, ir::Term position, ir::Term value) const;
  /// At a `wrt`.
  [[nodiscard]] ir::Value rate_at(Probe probe, const ir::Node& mark) const;
  void add_table(Probe probe, std::int64_t input, std::int64_t size);

  ir::Builder& build_;
  Description& description_;
  std::map<std::pair<Probe, std::int64_t>, std::int64_t> tables_;
};

}  // namespace kernelc::gradient
