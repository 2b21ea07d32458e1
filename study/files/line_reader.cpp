#include "study/files/line_reader.hpp"

#include <fmt/format.h>
#include <iconv.h>

#include <algorithm>
#include <bit>
#include <cerrno>

#include "support/error.hpp"

namespace kernelc::study {

LineReader::LineReader(std::filesystem::path path) : file_(std::move(path)) {
  read_block();
  if (buffer_.starts_with("\xFF\xFE") || buffer_.starts_with("\xFE\xFF")) {
    const iconv_t decoder = iconv_open("UTF-8", "UTF-16");
    if (std::bit_cast<std::intptr_t>(decoder) == -1)
      throw Error(fmt::format("{}: this system cannot read UTF-16; save it in UTF-8", file_.path().string()));
    decoder_ = {decoder, iconv_close};
  }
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
    buffer_.resize(2 * undecoded_.size());
    char* from = undecoded_.data();
    char* to = buffer_.data();
    std::size_t left = undecoded_.size();
    std::size_t room = buffer_.size();
    iconv(decoder_.get(), &from, &left, &to, &room);
    buffer_.resize(buffer_.size() - room);
    undecoded_.erase(0, undecoded_.size() - left);
    is_text = left == 0 || (errno == EINVAL && !buffer_.empty());
  }
  if (!is_text || buffer_.find('\0') != std::string::npos)
    throw Error(fmt::format("{}: the file is not plain text; save it as CSV in UTF-8", path().string()));
}

}  // namespace kernelc::study
