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

void parse_range(Sweep& sweep, std::string_view text) {
  const auto refuse = [&](std::string_view cause) {
    return UsageError(
        fmt::format("{}{}{}: {}", sweep.origin(), sweep.name == times_input ? ' ' : '=', text, cause));
  };
  const std::vector<std::string_view> fields = split(text, ':');
  sweep.logarithmic = fields.size() == 4 && fields.back() == "log";
  if (fields.size() != 3 && !sweep.logarithmic)
    throw refuse("expected LO:HI:COUNT, LO:HI:COUNT:log, or a list such as 1,2,5");
  const auto parse_end = [&](std::string_view end) {
    const std::optional<long double> value = parse_number(end);
    if (!value && is_value(end)) throw refuse("the ends must be real");
    if (!value || !std::isfinite(*value)) throw refuse(fmt::format("{} is not a finite number", cite(end)));
    return *value;
  };
  const long double low = parse_end(fields[0]);
  const long double high = parse_end(fields[1]);
  sweep.low = fields[0];
  sweep.high = fields[1];
  sweep.count = parse_integer(fields[2]).value_or(0);
  if (sweep.count < 1) throw refuse("COUNT is the number of points, a whole number from 1 up");
  if (sweep.logarithmic && !(low * high > 0))
    throw refuse("the ends of a log sweep must be nonzero and of one sign");
}

Array read_list(const Sweep& sweep, DType type) {
  const InputInfo list{.name = sweep.name == times_input ? "times" : sweep.name,
                       .kind = InputInfo::Kind::array,
                       .type = type,
                       .shape = {named_extent(0)}};
  Array points = std::get<Array>(read_value(*sweep.list, list, sweep.origin()));
  if (points.shape().empty()) points.reshape({1});
  if (points.shape().size() > 1) {
    throw Error(fmt::format("{}: expected one list of numbers, but got the shape {}", sweep.origin(),
                            to_string(points.shape())));
  }
  if (points.size() == 0) throw Error(fmt::format("{}: the list is empty", sweep.origin()));
  return points;
}

Array listed_points(const Array& list, std::int64_t first, std::int64_t count) {
  Array points(list.type(), {count});
  const std::size_t size = size_of(list.type());
  for (std::int64_t i = 0; i < count; ++i)
    std::copy_n(&list.bytes()[(first + i) % list.size() * size], size, &points.bytes()[i * size]);
  return points;
}

}  // namespace

Sweep parse_points(std::string name, std::string_view text) {
  Sweep sweep{.name = std::move(name)};
  if (text.starts_with('@') || text.starts_with('[')) {
    sweep.list = parse_value(text, sweep.origin());
  } else if (text.empty() || text.find(':') != std::string_view::npos) {
    parse_range(sweep, text);
  } else {
    sweep.list = parse_value(fmt::format("[{}]", text), sweep.origin());
  }
  return sweep;
}

Sweep parse_sweep(std::string_view text) {
  const std::size_t equals = text.find('=');
  const std::string_view name = trim(text.substr(0, equals));
  if (equals == std::string_view::npos || name.empty())
    throw UsageError(
        fmt::format("--sweep {}: expected NAME=LO:HI:COUNT, NAME=LO:HI:COUNT:log or NAME=A,B,C", text));
  return parse_points(std::string(name), trim(text.substr(equals + 1)));
}

Array sweep_points(const Sweep& sweep, DType type, std::int64_t first, std::int64_t count) {
  if (sweep.points) return listed_points(*sweep.points, first, count);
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

void settle_sweep(Sweep& sweep, DType type) {
  if (sweep.list) {
    sweep.points = std::make_shared<Array>(read_list(sweep, type));
    sweep.count = sweep.points->shape()[0];
  } else {
    // Reals fit if the ends do, and ints if the first steps are whole: no int can be doubled 64 times.
    static_cast<void>(sweep_points(sweep, type, sweep.count - 1, 65));
  }
}

}  // namespace kernelc::study
