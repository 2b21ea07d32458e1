#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "module/description.hpp"
#include "module/fit.hpp"
#include "module/gradient.hpp"
#include "module/sampling.hpp"

namespace kernelc {

/// What a run may ask of a model that takes code of its own.
struct Variant {
  /// The states, vars and `let`s among these become results. Unset: the states and vars.
  std::optional<std::vector<std::string>> kept;
  /// Saves those at the times in the array `solve.times`, in place of their values at the end. The result `t`
  /// is then `t.end`.
  bool saves_at_times = false;
  /// Elements such as `x[0]` that become inputs of their own, and overrule that element of the whole.
  std::vector<std::string> element_inputs;
  /// For one sample that is run again, to see what happens in it.
  bool is_for_replay = false;
  Sampling sampling = Sampling::random;
  /// Its draws are laid out as `pick_freeze` says.
  bool is_for_sensitivity = false;
  /// Each sample is a least-squares fit, and its results are those of the optimum.
  std::optional<FitPlan> fit;
  /// Each sample gives its shares of a gradient, and none of the model's own results.
  std::optional<GradientPlan> gradient;

  auto operator<=>(const Variant&) const = default;
};

inline constexpr const char* times_input = "solve.times";
inline constexpr const char* end_time_result = "t.end";

/// The names in a model that a variant can keep.
struct KeepableNames {
  std::vector<std::string> states_and_vars;
  std::vector<std::string> lets;
};

[[nodiscard]] KeepableNames keepable_names(const Description& description);

/// Sorts the names, and drops those that change nothing, so that variants with the same code are equal.
/// An element in `kept` stands for its whole.
[[nodiscard]] Variant normalised(Variant variant, const KeepableNames& names);

/// Throws `Error` if the model has no such variant.
void require_possible(const Variant& variant, const Description& description);

/// Whether code for `stored` gives all that `wanted` asks for. Needs: both are normalised.
[[nodiscard]] bool serves(const Variant& stored, const Variant& wanted, const KeepableNames& names);
/// The names that `variant` gives results of their own. Needs: it is normalised.
[[nodiscard]] std::vector<std::string> kept_names(const Variant& variant, const KeepableNames& names);

/// `x` for `x[0]` and for `x`.
[[nodiscard]] std::string_view whole_of(std::string_view element);
/// The row-major position of an element such as `m[1,2]`, if an array of this shape has it.
[[nodiscard]] std::optional<std::int64_t> position_in(const Shape& shape, std::string_view element);

/// Whether the result's first axis is that of `solve.times`.
[[nodiscard]] bool is_saved_at_times(const ResultInfo& result, const Description& description);

}  // namespace kernelc
