// Finds accesses that CUDA does not order, whichever order they happened to run in.
#pragma once

#include <cstdint>
#include <vector>

#include "tests/stand_in/shim_abi.hpp"

namespace kernelc::stand_in {

/// Names a copy, a memset, or one thread from one barrier to the next. They count up from 1.
using Stamp = std::uint32_t;

struct StampRange {
  Stamp first, end;
};

/// Work that has run, but that nothing orders before the work at hand.
using Unordered = std::vector<StampRange>;

/// Who last wrote and read one byte: a stamp, with the detector's flags. Zero is nobody.
struct History {
  std::uint32_t writer = 0;
  std::uint32_t reader = 0;

  bool operator==(const History&) const = default;
};

class RaceDetector {
 public:
  /// Starts a copy, a memset or a kernel.
  void begin_operation(const Unordered& unordered);
  void begin_block(unsigned threads);
  void pass_barrier(unsigned threads);
  void switch_to(unsigned thread) { current_ = since_barrier_ + thread; }
  [[nodiscard]] Stamp next_stamp() const { return next_; }

  /// Adds an access to a history, and throws if it races with one that is there.
  void record(History& history, Access access) const;

 private:
  [[nodiscard]] bool is_concurrent(std::uint32_t record) const;
  [[nodiscard]] std::uint32_t joined(std::uint32_t record) const;
  [[noreturn]] void report(const char* earlier_access, std::uint32_t record) const;

  Unordered unordered_;
  Stamp operation_ = 1;
  Stamp block_ = 1;
  Stamp since_barrier_ = 1;
  Stamp current_ = 1;
  Stamp next_ = 1;
};

}  // namespace kernelc::stand_in
