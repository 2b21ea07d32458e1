// Interpolation by a B-spline divides by its values at the integers, B. That splits into a forward and a
// backward recursion for each root of B inside the unit circle, along each axis in turn.

#include "runtime/spline_filter.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <vector>

#include "runtime/cpu/parallel.hpp"
#include "runtime/cpu/thread_count.hpp"

namespace kernelc {
namespace {

using Index = std::int64_t;

/// So many lines are filtered side by side, in a tile that stays in cache.
constexpr Index most_lines = 32;
/// Fewer would be done before a thread had started.
constexpr Index cells_per_thread = 1 << 16;

std::vector<double> poles_of(int order) {
  switch (order) {
    case 2: return {-0.17157287525380990240};                             // of B = 1, 6, 1
    case 3: return {-0.26794919243112270647};                             // 1, 4, 1
    case 4: return {-0.36134122590022017709, -0.0137254292973391213603};  // 1, 76, 230, 76, 1
    case 5: return {-0.43057534709997379185, -0.0430962882032646538227};  // 1, 26, 66, 26, 1
    default: throw std::logic_error("a spline of this order has no pre-filter");
  }
}

/// Lines of `length` cells, with the same cell of all of them side by side. It is f64 in either precision.
struct Tile {
  [[nodiscard]] double* cell(Index position) const { return values + position * lines; }

  double* values;
  Index length;
  Index lines;
};

/// y[i] = x[i] + pole * y[i - 1] round the period, in place. The cells are `step` apart, which may be
/// negative.
void recur(double* first, Index step, const Tile& tile, double pole) {
  // The first cell sums all that lies behind it, as far as that can matter. Earlier periods repeat the sum.
  constexpr double negligible = 0x1p-70;
  double weight = pole;
  for (Index behind = 1; behind < tile.length && std::abs(weight) > negligible; ++behind) {
    const double* earlier = first + (tile.length - behind) * step;
#pragma omp simd
    for (Index line = 0; line < tile.lines; ++line) first[line] += weight * earlier[line];
    weight *= pole;
  }
  const double all_periods = 1 / (1 - weight);
  for (Index line = 0; line < tile.lines; ++line) first[line] *= all_periods;

  for (Index position = 1; position < tile.length; ++position) {
    double* cell = first + position * step;
#pragma omp simd
    for (Index line = 0; line < tile.lines; ++line) cell[line] += pole * cell[line - step];
  }
}

template <class Real>
class Filter {
 public:
  Filter(Real* coefficients, const Shape& shape, int order, int threads)
      : coefficients_(coefficients), order_(order), poles_(poles_of(order)), threads_(threads) {
    std::ranges::copy_backward(shape, extents_.end());
    std::ranges::transform(shape, padded_.end() - std::ssize(shape),
                           [&](Index extent) { return extent + order; });
    for (const double pole : poles_) gain_ *= (1 - pole) * (1 - pole);
  }

  /// Comes first, and moves the values to their places among the coefficients.
  void along_last_axis(const Real* values) const {
    const Index length = extents_[2];
    for_each_tile(1, extents_[0] * extents_[1], length, [&](Index, Index first_line, const Tile& tile) {
      for (Index line = 0; line < tile.lines; ++line) {
        const Real* from = values + (first_line + line) * length;
        for (Index i = 0; i < length; ++i) tile.cell(i)[line] = gain_ * from[i];
      }
      solve(tile);
      for (Index line = 0; line < tile.lines; ++line) {
        Real* to = row_of(first_line + line);
        for (Index i = 0; i < length; ++i) to[i] = static_cast<Real>(tile.cell(i)[line]);
        for (Index i = length; i < length + order_; ++i) to[i] = to[i - length];
      }
    });
  }

  /// The transpose of that, which comes last.
  void add_along_last_axis(Real* values) const {
    const Index length = extents_[2];
    for_each_tile(1, extents_[0] * extents_[1], length, [&](Index, Index first_line, const Tile& tile) {
      for (Index line = 0; line < tile.lines; ++line) {
        Real* from = row_of(first_line + line);
        for (Index i = length + order_; i-- > length;) from[i - length] += from[i];
        for (Index i = 0; i < length; ++i) tile.cell(i)[line] = gain_ * from[i];
      }
      solve(tile);
      for (Index line = 0; line < tile.lines; ++line) {
        Real* to = values + (first_line + line) * length;
        for (Index i = 0; i < length; ++i) to[i] += tile.cell(i)[line];
      }
    });
  }

  /// The later axes must be done. Their padding is filtered too, and so stays equal to what it repeats.
  /// The filter is symmetric, so its transpose differs only in that the padding is added to what it repeats.
  void along_earlier_axis(std::size_t axis, bool is_transposed = false) const {
    const Index length = extents_[axis];
    const Index stride = axis == 1 ? padded_[2] : padded_[1] * padded_[2];
    for_each_tile(
        axis == 1 ? extents_[0] : 1, stride, length, [&](Index plane, Index first_line, const Tile& tile) {
          Real* first = coefficients_ + plane * padded_[axis] * stride + first_line;
          for (Index i = length + order_; is_transposed && i-- > length;) {
            Real* repeated = first + (i - length) * stride;
            std::transform(repeated, repeated + tile.lines, first + i * stride, repeated, std::plus());
          }
          for (Index i = 0; i < length; ++i)
            std::transform(first + i * stride, first + i * stride + tile.lines, tile.cell(i),
                           [gain = gain_](Real value) { return gain * value; });
          solve(tile);
          for (Index i = 0; i < length; ++i) std::copy_n(tile.cell(i), tile.lines, first + i * stride);
          for (Index i = length; !is_transposed && i < length + order_; ++i)
            std::copy_n(first + (i - length) * stride, tile.lines, first + i * stride);
        });
  }

 private:
  [[nodiscard]] Real* row_of(Index row) const {
    return coefficients_ + (row / extents_[1] * padded_[1] + row % extents_[1]) * padded_[2];
  }

  void solve(const Tile& tile) const {
    for (const double pole : poles_) {
      recur(tile.cell(0), tile.lines, tile, pole);
      recur(tile.cell(tile.length - 1), -tile.lines, tile, pole);
    }
  }

  /// Shares out `planes` times `lines` lines. No tile reaches into another plane.
  template <class Action>
  void for_each_tile(Index planes, Index lines, Index length, Action action) const {
    const Index tiles_per_plane = (lines + most_lines - 1) / most_lines;
    const Index tiles = planes * tiles_per_plane;
    const Index threads = std::min<Index>(threads_, tiles);
    const Index tile_size = length * std::min(lines, most_lines);
    Array memory(DType::f64, {threads, tile_size});
    const auto work = [&](Index thread, Index team_size) {
      for (Index i = tiles * thread / team_size; i < tiles * (thread + 1) / team_size; ++i) {
        const Index first_line = i % tiles_per_plane * most_lines;
        action(i / tiles_per_plane, first_line,
               Tile{&memory.elements<double>()[thread * tile_size], length,
                    std::min(most_lines, lines - first_line)});
      }
    };
    in_parallel(static_cast<int>(threads), work);
  }

  Real* coefficients_;
  /// A box of fewer axes lacks the first ones.
  std::array<Index, 3> extents_ = {1, 1, 1};
  std::array<Index, 3> padded_ = {1, 1, 1};
  int order_;
  std::vector<double> poles_;
  double gain_ = 1;
  int threads_;
};

template <class Real>
void filter(const void* values, Array& coefficients, const Shape& shape, int order, int threads) {
  const Filter<Real> box(coefficients.elements<Real>().data(), shape, order, threads);
  box.along_last_axis(static_cast<const Real*>(values));
  if (shape.size() > 1) box.along_earlier_axis(1);
  if (shape.size() > 2) box.along_earlier_axis(0);
}

int threads_for(Index cells, int most) {
  const Index useful = cells / cells_per_thread;
  if (useful < 2) return 1;
  return static_cast<int>(std::min<Index>(useful, most > 0 ? most : default_thread_count()));
}

}  // namespace

Array spline_coefficients(const void* values, DType type, const Shape& shape, int order, int threads) {
  if (shape.empty() || shape.size() > 3 || element_count(shape) == 0 ||
      (type != DType::f32 && type != DType::f64))
    throw std::logic_error("no spline can be fitted to this array");
  Shape padded = shape;
  for (Index& extent : padded) extent += order;
  Array coefficients(type, padded);
  (type == DType::f32 ? filter<float> : filter<double>)(values, coefficients, shape, order,
                                                        threads_for(element_count(shape), threads));
  return coefficients;
}

void pull_back_spline(double* by_coefficients, double* by_values, const Shape& shape, int order,
                      int threads) {
  const Filter<double> box(by_coefficients, shape, order, threads_for(element_count(shape), threads));
  if (shape.size() > 2) box.along_earlier_axis(0, true);
  if (shape.size() > 1) box.along_earlier_axis(1, true);
  box.add_along_last_axis(by_values);
}

}  // namespace kernelc
