#include "study/text/decoder.hpp"

#include <fmt/format.h>
#include <iconv.h>

#include <bit>
#include <cerrno>
#include <cstdint>

#include "support/error.hpp"

namespace kernelc::study {

Decoder::Decoder(const char* from, const char* to) {
  const iconv_t opened = iconv_open(to, from);
  if (std::bit_cast<std::intptr_t>(opened) == -1)
    throw Error(fmt::format("this system's iconv cannot convert {} to {}", from, to));
  iconv_ = {opened, iconv_close};
}

std::optional<std::size_t> Decoder::decode(std::string_view bytes, std::string& decoded) {
  if (bytes.empty()) return 0;
  std::size_t left = bytes.size();
  std::size_t room = 4 * left;
  decoded.resize(decoded.size() + room);
  char* from = const_cast<char*>(&bytes.front());
  char* to = &decoded[decoded.size() - room];
  iconv(iconv_.get(), &from, &left, &to, &room);
  const bool is_valid = left == 0 || errno == EINVAL;
  decoded.resize(decoded.size() - room);
  return is_valid ? std::optional(bytes.size() - left) : std::nullopt;
}

std::optional<std::string> to_utf32(std::string_view text) {
  thread_local Decoder decoder("UTF-8", "UTF-32LE");
  std::string wide;
  if (decoder.decode(text, wide) != text.size()) return std::nullopt;
  return wide;
}

}  // namespace kernelc::study
