#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace kernelc::study {

/// Changes the encoding of text, with iconv.
class Decoder {
 public:
  /// Throws `Error` if the system lacks either encoding.
  Decoder(const char* from, const char* to);

  /// Appends to `decoded`, and says how many bytes it used: all but those of a character that is cut short.
  /// Nothing if they are not in the encoding.
  [[nodiscard]] std::optional<std::size_t> decode(std::string_view bytes, std::string& decoded);

 private:
  std::shared_ptr<void> iconv_;
};

/// Four bytes for each character, lowest first. Nothing if the text is not UTF-8.
[[nodiscard]] std::optional<std::string> to_utf32(std::string_view text);

}  // namespace kernelc::study
