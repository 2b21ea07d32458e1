// What the program of a gradient and the runtime agree on. A sample gives its share of each gradient as a
// result of its own, and the runtime adds those up in a fixed order.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "module/description.hpp"

namespace kernelc {

/// A vector-Jacobian product.
struct GradientPlan {
  std::vector<std::string> wrt;  ///< inputs, by their full names
  /// The results that may have a cotangent. Unset: the default ones that have a gradient.
  std::optional<std::vector<std::string>> of;
  /// Whether those results can be kept too.
  bool gives_results = true;

  auto operator<=>(const GradientPlan&) const = default;
};

/// Throws `Error`, naming an input or a result of the model that has no gradient.
void require_possible(const GradientPlan& plan, const Description& description);

/// Writes `solve.t1` for `t1`. Throws likewise.
void use_full_names(GradientPlan& plan, const Description& description);

namespace gradient_names {

inline std::string cotangent(const std::string& result) { return "cotangent " + result; }

/// What a request calls a result that it wants beside the gradients, which have the names of inputs.
inline constexpr std::string_view result_prefix = "result.";
inline std::string result(const std::string& name) { return std::string(result_prefix) + name; }

/// Whether the sample has a cotangent, but has failed or gives a NaN for it.
inline constexpr const char* is_undefined = "gradient is undefined";

/// What the names below are made from. Tables have none of their own, and every program of a model has them
/// in the same order.
[[nodiscard]] std::string target(const Description& description, std::size_t input);

/// The sample's share, with each complex number as two reals. It is dense, unless the run keeps `places`.
inline std::string share(const std::string& target) { return "share of " + target; }
/// For a sparse share, the element that each entry is of. If there are fewer, each is of a run of entries.
inline std::string places(const std::string& target) { return "places in " + target; }
/// How many entries a sparse share has, if its room is a named size. Those that found no room are lost.
inline std::string count(const std::string& target) { return "count for " + target; }
/// The input with the shares' sum. That of a table has a task, which adds to those of the table's sources.
inline std::string sum(const std::string& target) { return "sum for " + target; }

}  // namespace gradient_names
}  // namespace kernelc
