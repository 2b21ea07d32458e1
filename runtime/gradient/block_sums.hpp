#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace kernelc {

/// Adds up rows in fixed blocks, and then the blocks, both in order. So each thread can add the rows that are
/// in its own cache, and neither the threads nor the way that the rows arrive change a bit.
class BlockSums {
 public:
  BlockSums(std::span<double> sums, std::int64_t all_rows) : sums_(sums), all_rows_(all_rows) {}

  /// Takes the rows from `first` on, which follow those of the last call, or start again from 0. The sums are
  /// whole after the last row.
  template <class Real>
  void add(std::int64_t first, std::span<const Real> rows, int threads);

 private:
  std::span<double> sums_;
  std::int64_t all_rows_;
  /// Between calls, the first is that of a block which has begun.
  std::vector<double> blocks_;
};

}  // namespace kernelc
