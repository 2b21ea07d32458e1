#include "study/inputs/sweep.hpp"

#include <fmt/format.h>

#include <cmath>

#include "study/text/characters.hpp"
#include "study/text/numbers.hpp"
#include "study/text/wording.hpp"
#include "study/usage_error.hpp"

namespace kernelc::study {
namespace {

/// Works in extended precision, so that `0:1:11` passes through 0.3 and `1:1000:4:log` through 100.
class Spacing {
 public:
  explicit Spacing(const Sweep& sweep)
      : low_(*parse_number(sweep.low)),
        high_(*parse_number(sweep.high)),
        intervals_(sweep.count - 1),
        logarithmic_(sweep.logarithmic) {}

  [[nodiscard]] long double real_point(std::int64_t i) const {
    if (logarithmic_) return low_ * std::pow(high_ / low_, static_cast<long double>(i) / intervals_);
    return (low_ * (intervals_ - i) + high_ * i) / intervals_;
  }

  /// The ends are whole, so their difference is exact and equal steps need no tolerance.
  [[nodiscard]] std::int64_t whole_point(std::int64_t i) const {
    const long double point = real_point(i);
    if (logarithmic_) {
      constexpr long double rounding_of_pow = 1e-17L;
      if (std::abs(point - std::round(point)) <= rounding_of_pow * std::abs(point))
        return std::llround(point);
    } else if (std::fmod(high_ - low_, static_cast<long double>(intervals_)) == 0) {
      return static_cast<std::int64_t>(low_ + (high_ - low_) / intervals_ * i);
    }
    throw Error(
        fmt::format("the input takes whole numbers, but a point falls at {}; change the count or the ends",
                    static_cast<double>(point)));
  }

 private:
  long double low_;
  long double high_;
  std::int64_t intervals_;
  bool logarithmic_;
};

void store_inner_point(const Spacing& spacing, std::int64_t point, Array& points, std::int64_t i) {
  switch (points.type()) {
    case DType::f64: points.elements<double>()[i] = static_cast<double>(spacing.real_point(point)); break;
    case DType::f32: points.elements<float>()[i] = static_cast<float>(spacing.real_point(point)); break;
    case DType::c128:
      points.elements<std::complex<double>>()[i] = static_cast<double>(spacing.real_point(point));
      break;
    case DType::c64:
      points.elements<std::complex<float>>()[i] = static_cast<float>(spacing.real_point(point));
      break;
    case DType::i64: points.elements<std::int64_t>()[i] = spacing.whole_point(point); break;
    case DType::boolean:
    case DType::u8:
      points.elements<std::uint8_t>()[i] = static_cast<std::uint8_t>(spacing.whole_point(point));
      break;
  }
}

}  // namespace

Sweep parse_sweep(std::string_view text) {
  const auto refuse = [&](std::string_view cause) {
    return UsageError(fmt::format("--sweep {}: {}", text, cause));
  };
  const std::vector<std::string_view> sides = split(text, '=');
  const std::vector<std::string_view> fields = split(sides.back(), ':');
  const bool logarithmic = fields.size() == 4 && fields.back() == "log";
  if (sides.size() != 2 || sides.front().empty() || (fields.size() != 3 && !logarithmic)) {
    throw refuse("expected NAME=LO:HI:COUNT or NAME=LO:HI:COUNT:log");
  }
  const auto parse_end = [&](std::string_view end) {
    const std::optional<long double> value = parse_number(end);
    if (!value && is_value(end)) throw refuse("the ends must be real");
    if (!value || !std::isfinite(*value)) throw refuse(fmt::format("{} is not a finite number", cite(end)));
    return *value;
  };
  const long double low = parse_end(fields[0]);
  const long double high = parse_end(fields[1]);
  const std::int64_t count = parse_integer(fields[2]).value_or(0);
  if (count < 1) throw refuse("COUNT is the number of points, a whole number from 1 up");
  if (logarithmic && !(low * high > 0))
    throw refuse("the ends of a log sweep must be nonzero and of one sign");
  return {std::string(sides.front()), std::string(fields[0]), std::string(fields[1]), count, logarithmic};
}

Array sweep_points(const Sweep& sweep, DType type, std::int64_t first, std::int64_t count) {
  try {
    const Spacing spacing(sweep);
    Array points(type, {count});
    for (std::int64_t i = 0, point = first; i < count; ++i, point = point + 1 < sweep.count ? point + 1 : 0) {
      if (point == 0 || point == sweep.count - 1) {
        parse_element(point == 0 ? sweep.low : sweep.high, points, i);
      } else {
        store_inner_point(spacing, point, points, i);
      }
    }
    return points;
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", sweep.origin(), error.what()));
  }
}

// Reals fit if the ends do, and ints if the first steps are whole: no int can be doubled 64 times.
void check_sweep(const Sweep& sweep, DType type) {
  static_cast<void>(sweep_points(sweep, type, sweep.count - 1, 65));
}

}  // namespace kernelc::study
