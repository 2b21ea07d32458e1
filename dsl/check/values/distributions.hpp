#pragma once

#include <span>
#include <string_view>

namespace kernelc::dsl {

/// What can be drawn from. The library has `_NAME(u, arguments...)` and `_allows_NAME(arguments...)` for each
/// one that has a `requirement`.
struct Distribution {
  std::string_view name;
  std::size_t arity;
  std::string_view requirement;
};

[[nodiscard]] std::span<const Distribution> distributions();
/// Null if there is none.
[[nodiscard]] const Distribution* find_distribution(std::string_view name);

}  // namespace kernelc::dsl
