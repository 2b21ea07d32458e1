#include "compiler/replay/wording.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <span>

namespace kernelc::replay {

std::string brief(double value) { return std::isnan(value) ? "NaN" : fmt::format("{:.6g}", value); }

std::string brief_time(double t) {
  return std::isfinite(t) && std::abs(t) >= 1e5 ? fmt::format("{:.12g}", t) : brief(t);
}

std::string brief_operand(double value, bool is_single) {
  if (!(std::abs(value) < 1e3) || value == std::round(value) || brief(value) != brief(std::round(value)))
    return brief(value);
  return is_single ? fmt::format("{}", static_cast<float>(value)) : fmt::format("{}", value);
}

std::string element_name(std::string_view array, const Shape& shape, std::int64_t position) {
  if (shape.empty()) return std::string(array);
  Shape indices(shape.size());
  for (std::size_t axis = shape.size() - 1; axis > 0; position /= shape[axis--])
    indices[axis] = position % shape[axis];
  indices[0] = position;
  return fmt::format("{}[{}]", array, fmt::join(indices, ","));
}

std::string listed(const std::vector<std::string>& items) {
  if (items.size() < 2) return items.empty() ? "" : items[0];
  return fmt::format("{} and {}", fmt::join(std::span(items).first(items.size() - 1), ", "), items.back());
}

std::string Quoter::text(dsl::Span span) const {
  constexpr std::size_t longest = 72;
  std::string text;
  bool is_comment = false;
  for (const char byte : sources_.text(span)) {
    is_comment = byte != '\n' && (is_comment || byte == '#');
    const bool is_space = is_comment || static_cast<unsigned char>(byte) <= ' ';
    if (text.size() >= longest && !dsl::is_continuation_byte(byte)) return text + "...";
    if (!is_space || !text.ends_with(' ')) text += is_space ? ' ' : byte;
  }
  return text;
}

std::string Quoter::place(dsl::Span span) const {
  return fmt::format("{}:{}", sources_[span.file].title(), line(span));
}

std::string Quoter::place(dsl::Span span, dsl::Span beside) const {
  if (span.file == beside.file) return fmt::format("line {}", line(span));
  return fmt::format("line {} of {}", line(span), sources_[span.file].title());
}

}  // namespace kernelc::replay
