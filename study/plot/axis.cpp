#include "study/plot/axis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace kernelc::study {
namespace {

long double power_of_ten_below(long double value) { return std::pow(10.0L, std::floor(std::log10(value))); }

/// 1, 2 or 5 times a power of ten.
long double round_step(long double least) {
  const long double power = power_of_ten_below(least);
  for (const int factor : {1, 2, 5}) {
    if (factor * power >= least) return factor * power;
  }
  return 10 * power;
}

/// `2.5e9`, not `2.5e+09`.
std::string tick_label(long double value) {
  std::string label = fmt::format("{:.6g}", static_cast<double>(value));
  const std::size_t e = label.find('e');
  if (e != std::string::npos)
    label = fmt::format("{}e{}", label.substr(0, e), std::stoi(label.substr(e + 1)));
  return label;
}

}  // namespace

Axis::Axis(std::string name, double start, double end, bool is_logarithmic)
    : name_(std::move(name)), start_(start), end_(end), is_logarithmic_(is_logarithmic && start != end) {
  if (start != end) return;
  const long double room = start == 0 ? 1 : std::abs(start_) / 10;
  start_ -= room;
  end_ += room;
}

Axis Axis::around(std::string name, double least, double greatest, bool is_logarithmic) {
  Axis axis(std::move(name), least, greatest, is_logarithmic);
  if (axis.is_logarithmic_) {
    const long double factor = std::pow(axis.end_ / axis.start_, 1.0L / 25);
    axis.start_ /= factor;
    axis.end_ *= factor;
    return axis;
  }
  const long double room = (axis.end_ - axis.start_) / 25;
  axis.start_ -= room;
  axis.end_ += room;
  return axis;
}

long double Axis::place(long double value) const {
  if (is_logarithmic_) return std::log(value / start_) / std::log(end_ / start_);
  return (value - start_) / (end_ - start_);
}

double Axis::share(double value) const { return static_cast<double>(std::clamp(place(value), 0.0L, 1.0L)); }

long double Axis::offset() const {
  const long double range = std::abs(end_ - start_);
  if (range > std::abs(start_) / 1000) return 0;
  const long double unit = 100 * power_of_ten_below(range);
  return static_cast<double>(std::round((start_ + end_) / 2 / unit) * unit);
}

std::string Axis::title() const {
  const auto taken = static_cast<double>(offset());
  return taken == 0 ? name_ : fmt::format("{} {} {}", name_, taken > 0 ? "\u2212" : "+", std::abs(taken));
}

std::vector<Tick> Axis::decade_ticks() const {
  const auto [least, greatest] = std::minmax({std::log10(std::abs(start_)), std::log10(std::abs(end_))});
  const auto first = static_cast<int>(std::floor(least));
  const auto last = static_cast<int>(std::ceil(greatest));
  const std::vector<int> factors = greatest - least < 2.5 ? std::vector{1, 2, 5} : std::vector{1};
  constexpr long double slack = 1e-9L;
  std::vector<Tick> ticks;
  for (int power = first; power <= last; power += 1 + (last - first) / 7) {
    for (const int factor : factors) {
      const long double value = std::copysign(factor * std::pow(10.0L, power), start_);
      if (std::abs(place(value) - 0.5L) < 0.5L + slack)
        ticks.push_back({static_cast<double>(place(value)), tick_label(value)});
    }
  }
  return ticks;
}

std::vector<Tick> Axis::ticks() const {
  if (!marks_.empty()) return marks_;
  if (is_logarithmic_ && decade_ticks().size() >= 3) return decade_ticks();
  const auto [least, greatest] = std::minmax({start_ - offset(), end_ - offset()});
  constexpr long double slack = 1e-6L;
  std::vector<Tick> ticks;
  // A sixth of the range may round up so far that two ticks are left. An eighth then gives six to eight.
  for (const int parts : {6, 8}) {
    const long double step = round_step((greatest - least) / parts);
    ticks.clear();
    for (long long i = std::llround(std::ceil(least / step - slack)); i <= greatest / step + slack; ++i)
      ticks.push_back({static_cast<double>(place(i * step + offset())), tick_label(i * step)});
    if (ticks.size() >= 3) break;
  }
  return ticks;
}

bool suits_logarithms(std::span<const double> points) {
  return points.size() > 2 && points.front() > 0 && std::isfinite(points.back()) &&
         points.back() >= 100 * points.front() && points[(points.size() - 1) / 2] <= points.back() / 5;
}

bool is_evenly_spaced(std::span<const double> points, bool in_logarithm) {
  if (points.size() < 2) return false;
  const auto scaled = [&](long double point) { return in_logarithm ? std::log(point) : point; };
  const long double first = scaled(points.front());
  const long double step = (scaled(points.back()) - first) / (points.size() - 1);
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (!(std::abs(scaled(points[i]) - first - i * step) <= step / 50)) return false;
  }
  return true;
}

}  // namespace kernelc::study
