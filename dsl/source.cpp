#include "dsl/source.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace kernelc::dsl {

FileId Sources::add(SourceFile file) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  std::string& text = file.text;
  if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\r' && text[i + 1] != '\n') text[i] = '\n';
  }
  files_.push_back(std::move(file));
  return static_cast<FileId>(files_.size() - 1);
}

std::string_view Sources::text(Span span) const {
  return std::string_view(files_[span.file].text).substr(span.begin, span.end - span.begin);
}

Location Sources::locate(Span span) const {
  const std::string_view all = files_[span.file].text;
  const std::string_view before = all.substr(0, span.begin);
  const std::size_t line_start = before.rfind('\n') + 1;
  const std::string_view lead = before.substr(line_start);
  return {
      .line = 1 + static_cast<int>(std::ranges::count(before, '\n')),
      .column = 1 + static_cast<int>(std::ssize(lead) - std::ranges::count_if(lead, is_continuation_byte)),
      .line_text = all.substr(line_start, all.find_first_of("\r\n", line_start) - line_start),
      .offset_in_line = lead.size(),
  };
}

std::string Sources::place(Span span) const {
  const Location location = locate(span);
  return fmt::format("{}:{}:{}", files_[span.file].title(), location.line, location.column);
}

}  // namespace kernelc::dsl
