#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace kernelc::study {

/// Counts numbers in a bounded number of bins, which do not depend on the order that they come in.
///
/// A bin holds the numbers that share their leading bits. At first that is all their bits; whenever there are
/// too many bins, one bit fewer counts. Only bins in use take room, so outliers cost little, and a narrow
/// spread far from 0 is resolved as finely as any.
class Bins {
 public:
  struct Bin {
    double low = 0;  ///< the least number in it
    double high = 0;
    std::int64_t count = 0;
  };

  /// `most` is a power of two.
  explicit Bins(std::size_t most) : most_(most) {}

  /// None may be NaN.
  void add(std::span<const double> values);
  [[nodiscard]] std::vector<Bin> in_order() const;

 private:
  [[nodiscard]] std::uint64_t name_of(double value) const;
  [[nodiscard]] std::size_t first_slot_for(double value) const;
  [[nodiscard]] Bin& slot_for(double value);
  void coarsen();

  std::size_t most_;
  int bits_dropped_ = 0;
  std::size_t used_ = 0;
  std::vector<Bin> slots_;  ///< a hash table, at most half full
};

}  // namespace kernelc::study
