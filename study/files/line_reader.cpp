#include "study/files/line_reader.hpp"

#include <fmt/format.h>

#include <cstring>

#include "study/text/characters.hpp"
#include "support/error.hpp"

namespace kernelc::study {
namespace {

[[noreturn]] void refuse_as_no_text(const std::filesystem::path& path) {
  if (is_among(path.extension().string(), {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".numbers"})) {
    throw Error(
        fmt::format("{}: a workbook cannot be read; save the sheet as CSV (File > Save As > CSV UTF-8)\n"
                    "  hint: that saves numbers as they are shown, so show all their digits first; or in "
                    "Python, run the table of `pandas.read_excel`",
                    path.string()));
  }
  throw Error(fmt::format("{}: the file is not plain text; save it as CSV in UTF-8", path.string()));
}

}  // namespace

LineReader::LineReader(std::filesystem::path path) : file_(std::move(path)) {
  read_block();
  if (buffer_.starts_with("\xFF\xFE") || buffer_.starts_with("\xFE\xFF")) decoder_.emplace("UTF-16", "UTF-8");
  decode_block();
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (buffer_.starts_with(byte_order_mark)) position_ = byte_order_mark.size();
}

bool LineReader::next(std::string& line) {
  if (!ahead_.empty()) {
    line = std::move(ahead_.front());
    ahead_.pop_front();
  } else if (!read_line(line)) {
    return false;
  }
  ++line_number_;
  return true;
}

const std::deque<std::string>& LineReader::look_ahead(std::size_t count) {
  for (std::string line; ahead_.size() < count && read_line(line);) ahead_.push_back(line);
  return ahead_;
}

bool LineReader::read_line(std::string& line) {
  line.clear();
  if (!has_more()) return false;
  while (has_more()) {
    const std::size_t length = std::strcspn(&buffer_[position_], "\r\n");
    line.append(buffer_, position_, length);
    position_ += length;
    if (position_ == buffer_.size()) continue;
    const bool carriage_return = buffer_[position_++] == '\r';
    if (carriage_return && has_more() && buffer_[position_] == '\n') ++position_;
    break;
  }
  return true;
}

bool LineReader::has_more() {
  if (position_ < buffer_.size()) return true;
  read_block();
  decode_block();
  return !buffer_.empty();
}

void LineReader::read_block() {
  constexpr std::size_t block_size = 1 << 16;
  buffer_.resize(block_size);
  buffer_.resize(file_.read(std::as_writable_bytes(std::span(buffer_))));
  position_ = 0;
}

void LineReader::decode_block() {
  bool is_text = true;
  if (decoder_) {
    undecoded_ += buffer_;
    buffer_.clear();
    const std::optional<std::size_t> used = decoder_->decode(undecoded_, buffer_);
    undecoded_.erase(0, used.value_or(0));
    is_text = used && (undecoded_.empty() || !buffer_.empty());
  }
  if (!is_text || buffer_.find('\0') != std::string::npos) refuse_as_no_text(path());
}

}  // namespace kernelc::study
