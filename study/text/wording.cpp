#include "study/text/wording.hpp"

#include <fmt/format.h>

#include <algorithm>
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

}  // namespace kernelc::study
