#include "runtime/cuda/transfers.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace kernelc::cuda {

Transfers::Transfers(const Gpu& gpu)
    : driver_(gpu.driver()), blocks_(gpu, 2 * block_bytes), stream_(gpu), copied_{Event(gpu), Event(gpu)} {}

void Transfers::upload_rows(Address to, const void* from, std::size_t rows, std::size_t row_bytes,
                            std::ptrdiff_t stride) {
  const std::size_t bytes = rows * row_bytes;
  if (std::cmp_equal(stride, row_bytes)) row_bytes = bytes;
  const auto* row = static_cast<const std::byte*>(from);
  std::size_t taken_from_row = 0;
  for (std::size_t done = 0; done < bytes; done += block_bytes, ++turn_) {
    const std::size_t size = std::min(block_bytes, bytes - done);
    driver_.wait_for_event(copied(turn_));
    for (std::size_t filled = 0; filled < size;) {
      if (taken_from_row == row_bytes) {
        row += stride;
        taken_from_row = 0;
      }
      const std::size_t piece = std::min(size - filled, row_bytes - taken_from_row);
      std::memcpy(block(turn_) + filled, row + taken_from_row, piece);
      filled += piece;
      taken_from_row += piece;
    }
    driver_.copy_to_device(to + done, block(turn_), size, stream_.get());
    driver_.record_event(copied(turn_), stream_.get());
  }
}

void Transfers::wait() { driver_.wait_for_stream(stream_.get()); }

void Transfers::download(void* to, Address from, std::size_t bytes) {
  const auto fetch = [&](std::size_t offset, std::size_t turn) {
    if (offset >= bytes) return;
    driver_.copy_to_host(block(turn), from + offset, std::min(block_bytes, bytes - offset), stream_.get());
    driver_.record_event(copied(turn), stream_.get());
  };
  fetch(0, turn_);
  for (std::size_t done = 0; done < bytes; done += block_bytes, ++turn_) {
    fetch(done + block_bytes, turn_ + 1);
    driver_.wait_for_event(copied(turn_));
    std::memcpy(static_cast<std::byte*>(to) + done, block(turn_), std::min(block_bytes, bytes - done));
  }
}

}  // namespace kernelc::cuda
