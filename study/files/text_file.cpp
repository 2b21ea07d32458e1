#include "study/files/text_file.hpp"

#include "study/files/line_reader.hpp"

namespace kernelc::study {

std::string read_text_file(const std::filesystem::path& path) {
  LineReader lines(path);
  std::string text;
  for (std::string line; lines.next(line);) text += line + '\n';
  return text;
}

}  // namespace kernelc::study
