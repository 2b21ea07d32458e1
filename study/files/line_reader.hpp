#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <string>

#include "study/files/input_file.hpp"
#include "study/text/decoder.hpp"

namespace kernelc::study {

/// The lines of a text file, which may end in LF, CRLF or CR. The file is in UTF-8, unless a byte order mark
/// says UTF-16. Throws `Error` for files that are not text.
class LineReader {
 public:
  explicit LineReader(std::filesystem::path path);

  /// Gives the next line without its ending; false when there is none.
  bool next(std::string& line);
  /// Up to `count` of the lines to come, which `next` will still give.
  [[nodiscard]] const std::deque<std::string>& look_ahead(std::size_t count);
  /// Of the line last given, from 1.
  [[nodiscard]] std::int64_t line_number() const { return line_number_; }
  [[nodiscard]] const std::filesystem::path& path() const { return file_.path(); }

 private:
  bool read_line(std::string& line);
  /// Refills the buffer if it is spent; false at the end of the file.
  bool has_more();
  void read_block();
  void decode_block();

  InputFile file_;
  std::optional<Decoder> decoder_;  ///< for UTF-16
  std::string undecoded_;           ///< the start of a character that the last block cut
  std::deque<std::string> ahead_;
  std::string buffer_;
  std::size_t position_ = 0;
  std::int64_t line_number_ = 0;
};

}  // namespace kernelc::study
