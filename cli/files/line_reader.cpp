#include "cli/files/line_reader.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/error.hpp"

namespace kernelc::cli {

LineReader::LineReader(std::filesystem::path path) : file_(std::move(path)) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (has_more() && buffer_.starts_with(byte_order_mark)) position_ = byte_order_mark.size();
}

bool LineReader::next(std::string& line) {
  line.clear();
  if (!has_more()) return false;
  ++line_number_;
  while (has_more()) {
    const std::string_view rest = std::string_view(buffer_).substr(position_);
    const auto end = std::ranges::find_if(rest, [](char c) { return c == '\n' || c == '\r'; });
    line.append(rest.begin(), end);
    position_ += end - rest.begin();
    if (end == rest.end()) continue;
    const bool carriage_return = buffer_[position_++] == '\r';
    if (carriage_return && has_more() && buffer_[position_] == '\n') ++position_;
    break;
  }
  return true;
}

bool LineReader::has_more() {
  if (position_ < buffer_.size()) return true;
  constexpr std::size_t buffer_size = 1 << 16;
  buffer_.resize(buffer_size);
  buffer_.resize(file_.read(std::as_writable_bytes(std::span(buffer_))));
  position_ = 0;
  if (buffer_.find('\0') != std::string::npos) {
    const bool utf16 = buffer_.starts_with("\xFF\xFE") || buffer_.starts_with("\xFE\xFF");
    throw Error(fmt::format("{}: the file is {}; save it as CSV in UTF-8", path().string(),
                            utf16 ? "in UTF-16" : "not plain text"));
  }
  return !buffer_.empty();
}

}  // namespace kernelc::cli
