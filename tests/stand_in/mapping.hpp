#pragma once

#include <sys/mman.h>

#include <cstddef>

#include "tests/stand_in/fault.hpp"

namespace kernelc::stand_in {

/// Zeroed pages that cost nothing until they are touched, after a gap that nothing may touch.
class Mapping {
 public:
  explicit Mapping(std::size_t bytes) : bytes_(bytes) {
    void* start = mmap(nullptr, gap + bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED) throw Fault(CUDA_ERROR_OUT_OF_MEMORY, "out of memory on the stand-in's host");
    data_ = static_cast<char*>(start) + gap;
    set_accessible(true);
  }
  ~Mapping() { munmap(data_ - gap, gap + bytes_); }
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;

  [[nodiscard]] char* data() const { return data_; }
  [[nodiscard]] std::size_t size() const { return bytes_; }

  void set_accessible(bool is_accessible) const {
    mprotect(data_, bytes_, is_accessible ? PROT_READ | PROT_WRITE : PROT_NONE);
  }

  /// Gives the pages back, and keeps their addresses.
  void discard() const { madvise(data_, bytes_, MADV_DONTNEED); }

 private:
  static constexpr std::size_t gap = 1 << 16;

  char* data_;
  std::size_t bytes_;
};

}  // namespace kernelc::stand_in
