#pragma once

#include <optional>
#include <string>
#include <vector>

namespace kernelc {

/// What a run may ask of a model that takes code of its own.
struct Variant {
  /// The states, vars and `let`s among these become results. Unset: the states and vars.
  std::optional<std::vector<std::string>> kept;
  /// Saves those at the times in the array `solve.times`, in place of their values at the end.
  bool saves_at_times = false;
  /// Elements such as `x[0]` that become inputs of their own, and overrule that element of the whole.
  std::vector<std::string> element_inputs;
  /// For one sample that is run again, to see what happens in it.
  bool is_for_replay = false;

  auto operator<=>(const Variant&) const = default;
};

inline constexpr const char* times_input = "solve.times";

}  // namespace kernelc
