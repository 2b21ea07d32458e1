#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>

namespace kernelc::dsl {

using FileId = std::uint32_t;

/// Bytes `begin` up to `end` of a file.
struct Span {
  FileId file = 0;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  [[nodiscard]] Span to(Span last) const { return {file, begin, last.end}; }
  auto operator<=>(const Span&) const = default;
};

struct SourceFile {
  std::string path;  ///< as the user would write it
  std::string text;
  bool is_library = false;
  bool is_translation = false;  ///< of what the file holds

  /// The path, for a message that gives a line.
  [[nodiscard]] std::string title() const { return is_translation ? path + " (as imported)" : path; }
};

struct Location {
  int line = 1;
  int column = 1;  ///< in characters
  std::string_view line_text;
  std::size_t offset_in_line = 0;
};

class Sources {
 public:
  FileId add(SourceFile file);

  [[nodiscard]] const SourceFile& operator[](FileId file) const { return files_[file]; }
  [[nodiscard]] std::size_t size() const { return files_.size(); }
  [[nodiscard]] std::string_view text(Span span) const;
  [[nodiscard]] Location locate(Span span) const;
  /// `FILE:LINE:COLUMN`
  [[nodiscard]] std::string place(Span span) const;

 private:
  std::deque<SourceFile> files_;
};

[[nodiscard]] inline bool is_continuation_byte(char byte) {
  return (static_cast<unsigned char>(byte) & 0xC0) == 0x80;
}

}  // namespace kernelc::dsl
