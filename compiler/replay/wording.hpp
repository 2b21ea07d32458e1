#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "dsl/source.hpp"
#include "support/shape.hpp"

namespace kernelc::replay {

/// To six digits.
[[nodiscard]] std::string brief(double value);
/// With more digits far from 0, where a clock may have started.
[[nodiscard]] std::string brief_time(double t);
/// With all its digits if it would pass for a whole number, which may be the edge of a function's domain.
[[nodiscard]] std::string brief_operand(double value, bool is_single);

/// `x`, `r[2]` or `m[0,1]`, from a row-major position.
[[nodiscard]] std::string element_name(std::string_view array, const Shape& shape, std::int64_t position);
/// `a`, `a and b`, `a, b and c`
[[nodiscard]] std::string listed(const std::vector<std::string>& items);

/// Spells parts of the source for a message of one line.
class Quoter {
 public:
  explicit Quoter(const dsl::Sources& sources) : sources_(sources) {}

  /// Without comments and line breaks, and shortened if it is long.
  [[nodiscard]] std::string text(dsl::Span span) const;
  [[nodiscard]] int line(dsl::Span span) const { return sources_.locate(span).line; }
  /// `FILE:LINE`
  [[nodiscard]] std::string place(dsl::Span span) const;
  /// `line 4`, with its file unless `beside` is in the same one.
  [[nodiscard]] std::string place(dsl::Span span, dsl::Span beside) const;
  [[nodiscard]] bool is_users(dsl::Span span) const { return !sources_[span.file].is_library; }

 private:
  const dsl::Sources& sources_;
};

}  // namespace kernelc::replay
