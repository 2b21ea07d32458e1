#include "study/text/literal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "study/text/numbers.hpp"

namespace kernelc::study {
namespace {

void append_nested(std::string& text, const Array& values, std::span<const std::int64_t> shape,
                   std::int64_t position) {
  if (shape.empty()) return append_element(text, values, position);
  text += '[';
  for (std::int64_t i = 0; i < shape.front(); ++i) {
    if (i > 0) text += ',';
    append_nested(text, values, shape.subspan(1), position * shape.front() + i);
  }
  text += ']';
}

}  // namespace

std::string literal_of(const Array& values) {
  std::string text;
  append_nested(text, values, values.shape(), 0);
  return text;
}

std::string for_shell(std::string_view word) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("+,-./:=@_").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return std::string(word);
  std::string quoted = "'";
  for (const unsigned char c : word) {
    if (c == '\'') {
      quoted += "'\\''";
    } else if (std::iscntrl(c) != 0) {
      quoted += fmt::format("'$'\\x{:02x}''", c);
    } else {
      quoted += static_cast<char>(c);
    }
  }
  return quoted + '\'';
}

}  // namespace kernelc::study
