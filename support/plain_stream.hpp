#pragma once

#include <locale>

namespace kernelc {

/// The stream, with numbers spelled as in C and not as in the locale of the program around kernelc.
template <class Stream>
[[nodiscard]] Stream plain(Stream stream) {
  stream.imbue(std::locale::classic());
  return stream;
}

}  // namespace kernelc
