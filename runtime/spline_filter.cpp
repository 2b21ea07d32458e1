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
template <Index value>
using Constant = std::integral_constant<Index, value>;

constexpr Index most_lines = 1024;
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

/// Lines that are filtered together. `count` and `apart` are constants where that makes the loops faster.
template <class Real, class Count, class Distance>
struct Lines {
  [[nodiscard]] Real& cell(Index position, Index line) const { return first[position * step + line * apart]; }
  [[nodiscard]] Lines reversed() const { return {first + (length - 1) * step, length, -step, count, apart}; }

  /// y[i] = x[i] + pole * y[i - 1] round the period, in place. It carries f64 in either precision.
  void recur(double pole) const {
    // What lies behind the first cell counts as far as it can matter. Earlier periods repeat it.
    constexpr double negligible = 0x1p-70;
    Index reach = 0;
    double weight = 1;
    for (; reach < length && std::abs(weight) > negligible; ++reach) weight *= pole;

    std::array<double, most_lines> before;  // NOLINT(*-member-init): few of them may be needed
    std::fill_n(before.begin(), Index{count}, 0);
    for (Index position = length - reach; position < length; ++position) {
      for (Index line = 0; line < count; ++line) before[line] = cell(position, line) + pole * before[line];
    }
    for (Index line = 0; line < count; ++line) before[line] /= 1 - weight;
    const auto advance = [&](Index start, auto positions) {
#pragma omp simd
      for (Index line = 0; line < count; ++line) {
        double y = before[line];
        for (Index position = start; position < start + positions; ++position) {
          y = cell(position, line) + pole * y;
          cell(position, line) = static_cast<Real>(y);
        }
        before[line] = y;
      }
    };
    // Several at a time spare the stores of what is carried.
    Index position = 0;
    for (; position + 4 <= length; position += 4) advance(position, Constant<4>());
    for (; position < length; ++position) advance(position, Constant<1>());
  }

  void solve(const std::vector<double>& poles) const {
    for (const double pole : poles) {
      recur(pole);
      reversed().recur(pole);
    }
  }

  Real* first;
  Index length;
  Index step;
  Count count;
  Distance apart;
};

/// The filter is symmetric. So its transpose differs only in that padding is added to what it repeats.
template <class Real>
class Filter {
 public:
  Filter(Real* coefficients, const Shape& shape, int order, int threads)
      : coefficients_(coefficients),
        rank_(shape.size()),
        order_(order),
        poles_(poles_of(order)),
        threads_(threads) {
    std::ranges::copy_backward(shape, extents_.end());
    std::ranges::copy_backward(shape_of_coefficients(shape, order), padded_.end());
    for (const double pole : poles_) gain_ *= std::pow(1 - pole, 2 * rank_);
  }

  void fit(const Real* values) const {
    const Index length = extents_[2];
    const auto rows = [&](Index plane, Index first, Index end) {
      for (Index row = first; row < end; ++row) {
        std::transform(values + number_of(plane, row) * length, values + number_of(plane, row + 1) * length,
                       start_of(plane, row),
                       [gain = gain_](Real value) { return static_cast<Real>(gain * value); });
      }
      solve_rows(plane, first, end);
      for (Index row = first; row < end; ++row) pad(start_of(plane, row), length, 1, 1);
    };
    // The padding of later axes is filtered too, and so stays equal to what it repeats.
    const auto columns = [&](const Columns& lines) {
      lines.solve(poles_);
      pad(lines.first, lines.length, lines.step, lines.count);
    };
    each_plane([&](Index plane, int threads) {
      each_row_group(plane, threads, rows);
      if (rank_ > 1) each_strip(1, plane, threads, columns);
    });
    if (rank_ > 2) each_strip(0, 0, threads_, columns);
  }

  void add_transposed(Real* values, bool is_blank) const {
    const Index length = extents_[2];
    const auto rows = [&](Index plane, Index first, Index end) {
      for (Index row = first; row < end; ++row) fold(start_of(plane, row), length, 1, 1);
      solve_rows(plane, first, end);
      for (Index row = first; row < end; ++row) {
        Real* sums = values + number_of(plane, row) * length;
        if (is_blank) std::fill_n(sums, length, 0);
        std::transform(sums, sums + length, start_of(plane, row), sums,
                       [gain = gain_](Real sum, Real value) { return sum + gain * value; });
      }
    };
    const auto columns = [&](const Columns& lines) {
      fold(lines.first, lines.length, lines.step, lines.count);
      lines.solve(poles_);
    };
    if (rank_ > 2) each_strip(0, 0, threads_, columns);
    each_plane([&](Index plane, int threads) {
      if (rank_ > 1) each_strip(1, plane, threads, columns);
      each_row_group(plane, threads, rows);
    });
  }

 private:
  using Columns = Lines<Real, Index, Constant<1>>;
  /// Each cell of a row waits for the one before, so several rows take turns.
  static constexpr Index group_rows = 8;

  [[nodiscard]] Index number_of(Index plane, Index row) const { return plane * extents_[1] + row; }
  [[nodiscard]] Real* start_of(Index plane, Index row) const {
    return coefficients_ + (plane * padded_[1] + row) * padded_[2];
  }

  void pad(Real* first, Index length, Index step, Index lines) const {
    for (Index i = 0; i < order_; ++i) std::copy_n(first + i * step, lines, first + (length + i) * step);
  }

  void fold(Real* first, Index length, Index step, Index lines) const {
    for (Index i = order_; i-- > 0;) {
      Real* repeated = first + i * step;
      std::transform(repeated, repeated + lines, repeated + length * step, repeated, std::plus());
    }
  }

  void solve_rows(Index plane, Index first, Index end) const {
    const auto solve = [&](Index row, auto count) {
      Lines<Real, decltype(count), Index>{start_of(plane, row), extents_[2], 1, count, padded_[2]}.solve(
          poles_);
    };
    if (end - first == group_rows) return solve(first, Constant<group_rows>());
    for (Index row = first; row < end; ++row) solve(row, Constant<1>());
  }

  static void share_out(Index count, int threads, const auto& action) {
    in_parallel(static_cast<int>(std::min<Index>(threads, count)), [&](Index thread, Index team_size) {
      for (Index i = count * thread / team_size; i < count * (thread + 1) / team_size; ++i) action(i);
    });
  }

  /// A plane stays in the cache for both its axes. The action is told how many threads it may take.
  void each_plane(const auto& action) const {
    if (extents_[0] >= threads_)
      return share_out(extents_[0], threads_, [&](Index plane) { action(plane, 1); });
    for (Index plane = 0; plane < extents_[0]; ++plane) action(plane, threads_);
  }

  void each_row_group(Index plane, int threads, const auto& action) const {
    share_out((extents_[1] + group_rows - 1) / group_rows, threads, [&](Index group) {
      action(plane, group * group_rows, std::min(extents_[1], (group + 1) * group_rows));
    });
  }

  /// Neighbouring lines along an earlier axis: enough to stream in, and so few that the way back is cached.
  void each_strip(std::size_t axis, Index plane, int threads, const auto& action) const {
    constexpr Index cached_cells = 1 << 18;
    const Index lines = axis == 1 ? padded_[2] : padded_[1] * padded_[2];
    const Index width =
        std::clamp<Index>(std::min(cached_cells / extents_[axis], lines / threads), 32, most_lines);
    share_out((lines + width - 1) / width, threads, [&](Index strip) {
      action(Columns{start_of(plane, 0) + strip * width, extents_[axis], lines,
                     std::min(width, lines - strip * width)});
    });
  }

  Real* coefficients_;
  std::size_t rank_;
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
  Filter<Real>(coefficients.elements<Real>().data(), shape, order, threads)
      .fit(static_cast<const Real*>(values));
}

int threads_for(Index cells, int most) {
  const Index useful = cells / cells_per_thread;
  if (useful < 2) return 1;
  return static_cast<int>(std::min<Index>(useful, most > 0 ? most : default_thread_count()));
}

}  // namespace

Shape shape_of_coefficients(Shape shape, int order) {
  for (Index& extent : shape) extent += order;
  return shape;
}

Array spline_coefficients(const void* values, DType type, const Shape& shape, int order, int threads) {
  if (shape.empty() || shape.size() > 3 || element_count(shape) == 0 ||
      (type != DType::f32 && type != DType::f64))
    throw std::logic_error("no spline can be fitted to this array");
  Array coefficients(type, shape_of_coefficients(shape, order));
  (type == DType::f32 ? filter<float> : filter<double>)(values, coefficients, shape, order,
                                                        threads_for(element_count(shape), threads));
  return coefficients;
}

void pull_back_spline(double* by_coefficients, double* by_values, bool is_blank, const Shape& shape,
                      int order, int threads) {
  Filter<double>(by_coefficients, shape, order, threads_for(element_count(shape), threads))
      .add_transposed(by_values, is_blank);
}

}  // namespace kernelc
