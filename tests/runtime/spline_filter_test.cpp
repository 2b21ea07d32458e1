#include "runtime/spline_filter.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <random>

namespace kernelc::testing {
namespace {

/// The B-spline of an order at the integers -2 to 2.
std::array<double, 5> taps_of(int order) {
  const std::map<int, std::array<double, 3>> from_the_middle = {
      {2, {6, 1, 0}}, {3, {4, 1, 0}}, {4, {230, 76, 1}}, {5, {66, 26, 1}}};
  const auto [b0, b1, b2] = from_the_middle.at(order);
  const double total = b0 + 2 * b1 + 2 * b2;
  return {b2 / total, b1 / total, b0 / total, b1 / total, b2 / total};
}

template <class Real>
Array noise(DType type, const Shape& shape) {
  Array values(type, shape);
  std::mt19937 bits(1);
  for (Real& value : values.elements<Real>()) value = std::uniform_real_distribution<Real>(-1, 1)(bits);
  return values;
}

/// The first period of the coefficients. Requires that the rest repeats it.
std::vector<double> one_period(const Array& coefficients, const Shape& shape) {
  std::vector<double> period(element_count(shape), std::nan(""));
  bool repeats = true;
  coefficients.visit_real([&](auto padded) {
    for (std::int64_t i = 0; i < std::ssize(padded); ++i) {
      std::int64_t wrapped = 0;
      for (std::int64_t axis = std::ssize(shape) - 1, rest = i, stride = 1; axis >= 0; --axis) {
        wrapped += rest % coefficients.shape()[axis] % shape[axis] * stride;
        rest /= coefficients.shape()[axis];
        stride *= shape[axis];
      }
      if (std::isnan(period[wrapped])) period[wrapped] = static_cast<double>(padded[i]);
      repeats &= period[wrapped] == static_cast<double>(padded[i]);
    }
  });
  REQUIRE(repeats);
  return period;
}

std::vector<double> spline_at_the_cells(std::vector<double> values, const Shape& shape, int order) {
  const std::array taps = taps_of(order);
  std::int64_t stride = std::ssize(values);
  for (const std::int64_t length : shape) {
    stride /= length;
    std::vector<double> sums(values.size());
    for (std::int64_t i = 0; i < std::ssize(values); ++i) {
      const std::int64_t position = i / stride % length;
      for (int tap = 0; tap < 5; ++tap)
        sums[i] += taps[tap] * values[i + ((position + tap - 2 + 2 * length) % length - position) * stride];
    }
    values = sums;
  }
  return values;
}

template <class Real>
void check_interpolates(DType type, const Shape& shape, int order) {
  const Array values = noise<Real>(type, shape);
  const Array coefficients = spline_coefficients(values.bytes().data(), type, shape, order, 1);
  for (std::size_t axis = 0; axis < shape.size(); ++axis)
    REQUIRE(coefficients.shape()[axis] == shape[axis] + order);
  const std::vector<double> period = one_period(coefficients, shape);
  const std::vector<double> found = spline_at_the_cells(period, shape, order);
  // Each value is a mean of coefficients, which are rounded a few times for each axis.
  const double largest = std::abs(std::ranges::max(period, {}, [](double c) { return std::abs(c); }));
  const double allowed = 8 * std::numeric_limits<Real>::epsilon() * largest;
  CHECK(std::ranges::equal(found, values.elements<Real>(),
                           [&](double a, double b) { return std::abs(a - b) <= allowed; }));
}

}  // namespace

TEST_CASE("the spline of the coefficients passes through the values, however short an axis is") {
  for (const Shape& shape : std::vector<Shape>{{1},
                                               {2},
                                               {3},
                                               {7},
                                               {40},
                                               {300},
                                               {1, 1},
                                               {2, 70},
                                               {70, 3},
                                               {1, 1, 1},
                                               {5, 1, 2},
                                               {3, 37, 9},
                                               {34, 4, 35}}) {
    for (int order = 2; order <= 5; ++order) {
      INFO(to_string(shape), " at order ", order);
      check_interpolates<double>(DType::f64, shape, order);
      check_interpolates<float>(DType::f32, shape, order);
    }
  }
}

TEST_CASE("the coefficients have the same bits on any number of threads") {
  const Array values = noise<double>(DType::f64, {61, 83, 70});
  const auto fit = [&](int threads) {
    return spline_coefficients(values.bytes().data(), DType::f64, values.shape(), 5, threads);
  };
  const Array alone = fit(1);
  for (const int threads : {2, 3, 5})
    CHECK(std::ranges::equal(fit(threads).elements<double>(), alone.elements<double>()));
}

}  // namespace kernelc::testing
