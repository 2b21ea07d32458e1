#pragma once

#include <cstddef>

#include "runtime/cuda/resources.hpp"

namespace kernelc::cuda {

/// Copies between ordinary memory and the device, on a stream of its own, so kernels run meanwhile. The data
/// go through two small pinned blocks: one is on the bus while the host fills or empties the other.
class Transfers {
 public:
  explicit Transfers(const Gpu& gpu);

  /// The data have arrived only after `wait`, but `from` may be reused at once.
  void upload(Address to, const void* from, std::size_t bytes) { upload_rows(to, from, 1, bytes, 0); }
  /// Likewise, packing rows that start `stride` bytes apart.
  void upload_rows(Address to, const void* from, std::size_t rows, std::size_t row_bytes,
                   std::ptrdiff_t stride);
  void wait();
  /// Returns when the data have arrived.
  void download(void* to, Address from, std::size_t bytes);

  [[nodiscard]] const Stream& stream() const { return stream_; }

 private:
  static constexpr std::size_t block_bytes = std::size_t{2} << 20;

  [[nodiscard]] std::byte* block(std::size_t turn) const {
    return static_cast<std::byte*>(blocks_.get()) + turn % 2 * block_bytes;
  }
  [[nodiscard]] EventHandle copied(std::size_t turn) const { return copied_.at(turn % 2).get(); }

  const Driver& driver_;
  PinnedMemory blocks_;
  Stream stream_;
  std::array<Event, 2> copied_;
  std::size_t turn_ = 0;
};

}  // namespace kernelc::cuda
