#include "dsl/check/folding.hpp"

#include <fmt/format.h>

namespace kernelc::dsl {

std::optional<std::int64_t> Folding::require_constant(const Expr* value, Span span, std::string_view what) {
  if (value == nullptr) return std::nullopt;
  if (value->constant_int()) return value->constant_int();
  ++wants_.constants;
  report_.error(
      span, "not-constant", fmt::format("{} must be known when compiling", what),
      "make it by exact arithmetic on numbers, `const`s and `len`; a `param`, a `var` or the index of a "
      "loop with a `break` has no value yet");
  return std::nullopt;
}

}  // namespace kernelc::dsl
