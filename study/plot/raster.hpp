#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

namespace kernelc::study {

/// Counts points in a grid of fixed size, whose cells double as the points spread.
///
/// Cells are the narrowest power of two that lets the grid cover every point, and their edges are multiples
/// of it. So two cells merge exactly, and the counts do not depend on the order of the points.
class Raster {
 public:
  class Side {
   public:
    /// `room` is a power of two.
    explicit Side(std::int64_t room) : room_(room) {}

    [[nodiscard]] double least() const { return least_; }
    [[nodiscard]] double greatest() const { return greatest_; }
    /// The cells in use are numbered from 0.
    [[nodiscard]] std::int64_t cells() const {
      return least_ <= greatest_ ? cell_of(greatest_) - first_ + 1 : 0;
    }
    [[nodiscard]] double middle(std::int64_t cell) const;

   private:
    friend class Raster;

    void cover(std::span<const double> values);
    [[nodiscard]] std::int64_t cell_of(double value) const;
    /// The grid wraps around, so it need not move when a point falls beyond its end.
    [[nodiscard]] std::int64_t slot_of(std::int64_t cell) const { return cell & (room_ - 1); }

    std::int64_t room_;
    double least_ = HUGE_VAL;
    double greatest_ = -HUGE_VAL;
    int exponent_ = -1022;  ///< of a cell's width
    double cells_in_a_unit_ = 0x1p1022;
    std::int64_t first_ = 0;
  };

  /// All are finite.
  void add(std::span<const double> xs, std::span<const double> ys);

  [[nodiscard]] const Side& across() const { return across_; }
  [[nodiscard]] const Side& up() const { return up_; }
  /// Calls `take` with the column, the row and the count of each cell that has points.
  template <class Take>
  void for_each_cell(const Take& take) const {
    const std::int64_t columns = across_.cells();
    const std::int64_t rows = up_.cells();
    for (std::int64_t column = 0; column < columns; ++column) {
      for (std::int64_t row = 0; row < rows; ++row) {
        const std::uint32_t count = counts_[slot_of(across_.first_ + column, up_.first_ + row)];
        if (count > 0) take(column, row, count);
      }
    }
  }

 private:
  [[nodiscard]] std::int64_t slot_of(std::int64_t x, std::int64_t y) const {
    return across_.slot_of(x) * up_.room_ + up_.slot_of(y);
  }
  void count_in(std::int64_t x, std::int64_t y, std::uint32_t more);

  Side across_{2048};
  Side up_{1024};
  std::vector<std::uint32_t> counts_;  ///< they stop at the greatest that fits
};

}  // namespace kernelc::study
