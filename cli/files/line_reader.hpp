#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "cli/files/input_file.hpp"

namespace kernelc::cli {

/// The lines of a text file, which may start with a UTF-8 byte order mark and end them in LF, CRLF or CR.
/// Throws `Error` for UTF-16 and for files that are not text.
class LineReader {
 public:
  explicit LineReader(std::filesystem::path path);

  /// Gives the next line without its ending; false when there is none.
  bool next(std::string& line);
  /// Of the line last given, from 1.
  [[nodiscard]] std::int64_t line_number() const { return line_number_; }
  [[nodiscard]] const std::filesystem::path& path() const { return file_.path(); }

 private:
  /// Refills the buffer if it is spent; false at the end of the file.
  bool has_more();

  InputFile file_;
  std::string buffer_;
  std::size_t position_ = 0;
  std::int64_t line_number_ = 0;
};

}  // namespace kernelc::cli
