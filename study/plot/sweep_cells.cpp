#include "study/plot/sweep_cells.hpp"

#include <fmt/format.h>

#include <cmath>

#include "study/inputs/input_names.hpp"

namespace kernelc::study {
namespace {

/// Complex points count by their modulus, unless all are real.
std::vector<double> points_as_reals(const Array& points, std::string* name = nullptr) {
  return points.visit([&]<class T>(std::span<const T> all) {
    if constexpr (std::is_arithmetic_v<T>) {
      return std::vector<double>(all.begin(), all.end());
    } else {
      const bool is_real = std::ranges::all_of(all, [](T z) { return z.imag() == 0; });
      if (!is_real && name != nullptr) *name = "abs(" + *name + ')';
      std::vector<double> reals;
      for (const T z : all) reals.push_back(is_real ? z.real() : std::abs(z));
      return reals;
    }
  });
}

/// NaN comes last.
bool comes_before(double a, double b) { return a < b || (std::isnan(b) && !std::isnan(a)); }

}  // namespace

SweepAxis::SweepAxis(const VaryingInput& input)
    : name_(result_name(*input.info)),
      type_(input.info->type),
      swept_(*input.swept()),
      is_logarithmic_(swept_.sweep.logarithmic) {
  if (!swept_.sweep.is_listed()) return;
  const std::vector<double> given =
      points_as_reals(sweep_points(swept_.sweep, type_, 0, swept_.sweep.count), &name_);
  listed_ = given;
  std::ranges::sort(listed_, comes_before);
  listed_.erase(std::ranges::unique(listed_, std::not_fn(comes_before)).begin(), listed_.end());
  for (const double point : given)
    ranks_.push_back(std::ranges::lower_bound(listed_, point, comes_before) - listed_.begin());
  is_logarithmic_ = suits_logarithms(listed_);
  is_even_ = is_evenly_spaced(listed_, is_logarithmic_);
}

double SweepAxis::value(std::int64_t rank) const {
  return listed_.empty() ? points_as_reals(sweep_points(swept_.sweep, type_, rank, 1))[0] : listed_[rank];
}

std::vector<std::string> SweepAxis::texts(std::span<const std::int64_t> ranks) const {
  for (int digits = 4;; ++digits) {
    std::vector<std::string> all;
    for (const std::int64_t rank : ranks) {
      const double point = value(rank);
      const bool is_short_and_whole = point == std::round(point) && std::abs(point) < 1e7;
      all.push_back(is_short_and_whole ? fmt::format("{}", point) : fmt::format("{:.{}g}", point, digits));
    }
    if (digits == 17 || std::ranges::adjacent_find(all) == all.end()) return all;
  }
}

std::vector<std::int64_t> spread_indices(std::int64_t count, std::int64_t most) {
  std::vector<std::int64_t> indices;
  const std::int64_t taken = std::min(count, most);
  for (std::int64_t i = 0; i < taken; ++i)
    indices.push_back(i == 0 ? 0 : std::llround((count - 1.0L) * i / (taken - 1)));
  return indices;
}

bool SweepCells::is_finite() const {
  return std::isfinite(sweep_.value(0)) && std::isfinite(sweep_.value(sweep_.points() - 1));
}

double SweepCells::between(std::int64_t first, std::int64_t last, long double share) const {
  constexpr long double largest = std::numeric_limits<double>::max();
  const long double low = sweep_.value(first);
  const long double high = sweep_.value(last);
  const long double value =
      sweep_.is_logarithmic() ? low * std::pow(high / low, share) : low + (high - low) * share;
  return static_cast<double>(std::clamp(value, -largest, largest));
}

double SweepCells::middle(std::int64_t cell) const {
  const std::int64_t first = cell * points_in_a_cell_;
  const std::int64_t last = std::min(first + points_in_a_cell_, sweep_.points()) - 1;
  return is_finite() ? between(first, last, 0.5) : static_cast<double>(first + last) / 2;
}

Axis SweepCells::axis_of_points() const {
  if (!is_finite()) return axis_of_ranks();
  return {sweep_.name(), sweep_.value(0), sweep_.value(sweep_.points() - 1), sweep_.is_logarithmic()};
}

Axis SweepCells::axis_of_cells() const {
  if (!sweep_.is_even()) return axis_of_ranks();
  const std::int64_t last = sweep_.points() - 1;
  const long double room = 0.5L / last;
  return {sweep_.name(), between(0, last, -room), between(0, last, 1 + room), sweep_.is_logarithmic()};
}

Axis SweepCells::axis_of_ranks() const {
  const std::vector<std::int64_t> ranks = spread_indices(sweep_.points(), 7);
  const std::vector<std::string> texts = sweep_.texts(ranks);
  Axis axis(sweep_.name(), -0.5, static_cast<double>(sweep_.points()) - 0.5);
  for (std::size_t i = 0; i < ranks.size(); ++i) axis.mark(static_cast<double>(ranks[i]), texts[i]);
  return axis;
}

}  // namespace kernelc::study
