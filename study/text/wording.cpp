#include "study/text/wording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "study/text/decoder.hpp"

namespace kernelc::study {

std::string printable(std::string_view text) {
  const bool is_utf8 = std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; }) || to_utf32(text);
  std::string shown;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte < 0x20 || byte == 0x7F || (byte > 0x7F && !is_utf8)) {
      shown += fmt::format("\\x{:02x}", byte);
    } else {
      shown += c;
    }
  }
  return shown;
}

std::string cite(std::string_view text) {
  constexpr std::size_t longest = 60;
  std::size_t end = std::min(text.size(), longest);
  while (end < std::min(text.size(), longest + 3) && (text[end] & 0xC0) == 0x80) ++end;
  return fmt::format("`{}{}`", printable(text.substr(0, end)), end < text.size() ? "..." : "");
}

std::string with_separators(std::int64_t count) {
  if (count < 1000) return std::to_string(count);
  return fmt::format("{},{:03}", with_separators(count / 1000), count % 1000);
}

std::string count_of(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", with_separators(count), noun, count == 1 ? "" : "s");
}

std::string duration_text(double seconds) {
  if (seconds < 0.9995) return fmt::format("{:.3g} ms", seconds * 1000);
  if (seconds < 59.95) return fmt::format("{:.3g} s", seconds);
  const std::int64_t whole = std::llround(seconds);
  if (whole < 3600) return fmt::format("{} min {} s", whole / 60, whole % 60);
  return fmt::format("{} h {} min", whole / 3600, whole / 60 % 60);
}

}  // namespace kernelc::study
