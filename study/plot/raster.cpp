#include "study/plot/raster.hpp"

#include <algorithm>
#include <limits>

namespace kernelc::study {

std::int64_t Raster::Side::cell_of(double value) const {
  const double scaled = value * cells_in_a_unit_;
  const auto cell = static_cast<std::int64_t>(scaled);
  // A negative number may have underflowed to 0.
  return value < 0 && (static_cast<double>(cell) > scaled || cell == 0) ? cell - 1 : cell;
}

double Raster::Side::middle(std::int64_t cell) const {
  return std::clamp(std::ldexp(static_cast<double>(first_ + cell) + 0.5, exponent_), least_, greatest_);
}

void Raster::Side::cover(std::span<const double> values) {
  const auto [least, greatest] = std::ranges::minmax(values);
  least_ = std::min(least_, least + 0.0);
  greatest_ = std::max(greatest_, greatest + 0.0);
  // Narrower cells than the spacing of the numbers would overflow their count.
  if (const double largest = std::max(-least_, greatest_); largest > 0)
    exponent_ = std::max(exponent_, std::ilogb(largest) - std::numeric_limits<double>::digits);
  for (;; ++exponent_) {
    cells_in_a_unit_ = std::ldexp(1.0, -exponent_);
    first_ = cell_of(least_);
    if (cells() <= room_) return;
  }
}

void Raster::count_in(std::int64_t x, std::int64_t y, std::uint32_t more) {
  std::uint32_t& count = counts_[slot_of(x, y)];
  count += std::min(more, std::numeric_limits<std::uint32_t>::max() - count);
}

void Raster::add(std::span<const double> xs, std::span<const double> ys) {
  if (xs.empty()) return;
  Raster wider;
  wider.across_ = across_;
  wider.up_ = up_;
  wider.across_.cover(xs);
  wider.up_.cover(ys);
  const int doublings_across = std::min(wider.across_.exponent_ - across_.exponent_, 63);
  const int doublings_up = std::min(wider.up_.exponent_ - up_.exponent_, 63);
  if (doublings_across == 0 && doublings_up == 0 && !counts_.empty()) {
    wider.counts_ = std::move(counts_);
  } else {
    wider.counts_.resize(across_.room_ * up_.room_);
    for_each_cell([&](std::int64_t column, std::int64_t row, std::uint32_t count) {
      wider.count_in((across_.first_ + column) >> doublings_across, (up_.first_ + row) >> doublings_up,
                     count);
    });
  }
  *this = std::move(wider);
  for (std::size_t i = 0; i < xs.size(); ++i) count_in(across_.cell_of(xs[i]), up_.cell_of(ys[i]), 1);
}

}  // namespace kernelc::study
