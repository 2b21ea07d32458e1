#include "study/files/spool.hpp"

#include <algorithm>

#include "support/error.hpp"

namespace kernelc::study {

void Spool::append(std::span<const std::byte> bytes) {
  constexpr std::size_t most_in_memory = 1 << 20;
  if (rest_.size() + bytes.size() > most_in_memory && may_have_file_) make_room();
  rest_.insert(rest_.end(), bytes.begin(), bytes.end());
}

void Spool::make_room() {
  try {
    if (!file_) file_ = PlacedFile::temporary();
  } catch (const Error&) {
    may_have_file_ = false;
    return;
  }
  file_->write(bytes_in_file_, rest_);
  bytes_in_file_ += std::ssize(rest_);
  rest_.clear();
}

void Spool::move_to_memory(std::int64_t most_bytes) {
  if (!file_ || bytes_in_file_ > most_bytes) return;
  std::vector<std::byte> all(bytes_in_file_ + rest_.size());
  read(0, all);
  rest_ = std::move(all);
  bytes_in_file_ = 0;
  file_.reset();
}

void Spool::read(std::int64_t offset, std::span<std::byte> bytes) const {
  const auto from_file = std::clamp<std::int64_t>(bytes_in_file_ - offset, 0, std::ssize(bytes));
  if (from_file > 0) file_->read(offset, bytes.first(from_file));
  bytes = bytes.subspan(from_file);
  if (!bytes.empty()) std::copy_n(&rest_.at(offset + from_file - bytes_in_file_), bytes.size(), bytes.data());
}

}  // namespace kernelc::study
