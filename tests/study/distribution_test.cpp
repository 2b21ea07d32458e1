#include "study/statistics/distribution.hpp"

#include <cmath>
#include <functional>
#include <numeric>
#include <random>

#include "tests/study/expectations.hpp"

namespace kernelc::study {
namespace {

using namespace testing;

Statistics describe(const Reals& values, std::size_t bytes = 1 << 30) {
  Distribution distribution(std::ssize(values), bytes);
  for (const double value : values) distribution.add(value);
  distribution.finish();
  return distribution.statistics();
}

TEST_CASE("the statistics of 0 to n - 1 have closed forms") {
  for (const int n : {2, 3, 21, 1000}) {
    Reals values(n);
    // The offset would ruin a sum of squares that was not taken about the mean.
    constexpr double offset = 1e9;
    std::iota(values.begin(), values.end(), offset);
    std::shuffle(values.begin(), values.end(), std::mt19937(n));
    const Statistics statistics = describe(values);
    CHECK(statistics.min == offset);
    CHECK(statistics.max == offset + n - 1);
    CHECK(statistics.mean == offset + 0.5 * (n - 1));
    CHECK(statistics.sd == doctest::Approx(std::sqrt(n * (n + 1) / 12.0)).epsilon(1e-14));
    CHECK(statistics.p05 == doctest::Approx(offset + 0.05 * (n - 1)).epsilon(1e-15));
    CHECK(statistics.p50 == offset + 0.5 * (n - 1));
    CHECK(statistics.p95 == doctest::Approx(offset + 0.95 * (n - 1)).epsilon(1e-15));
  }
}

TEST_CASE("statistics of awkward columns") {
  CHECK(describe(Reals(100001, 0.1)).sd == 0);
  CHECK(describe({1e308, 1e308, 1e308}).mean == 1e308);
  CHECK(describe({1, 2, INFINITY}).p50 == 2);
  CHECK(describe({7}).p95 == 7);
  CHECK(std::isnan(describe({7}).sd));
  CHECK(std::isnan(describe({}).mean));
}

TEST_CASE("NaN is left out and counted, and an infinity is a value") {
  for (const std::size_t bytes : {0, 1 << 30}) {
    Reals values;
    for (int i = 0; i < 30'000; ++i) values.push_back(i % 3 == 1 ? std::nan("") : i % 3);
    const Statistics some = describe(values, bytes);
    CHECK(Reals{some.mean, some.min, some.p50, some.max} == Reals{1, 0, 1, 2});
    CHECK(some.sd == doctest::Approx(std::sqrt(20'000.0 / 19'999)).epsilon(1e-14));
    CHECK(Ints{some.missing, some.infinite} == Ints{10'000, 0});

    values[0] = values[29'999] = -HUGE_VAL;
    const Statistics unbounded = describe(values, bytes);
    CHECK(Reals{unbounded.mean, unbounded.min, unbounded.p05} == Reals{-HUGE_VAL, -HUGE_VAL, 0});
    CHECK(std::isnan(unbounded.sd));
    CHECK(unbounded.infinite == 2);
  }
  CHECK(describe({NAN, NAN}).missing == 2);
  CHECK(std::isnan(describe({NAN, NAN}).max));
}

TEST_CASE("in little memory, each quantile is within its stated error and near its rank, in any order") {
  std::mt19937 random(1);
  std::normal_distribution<double> normal;
  const std::vector<std::function<double()>> draws = {
      [&] { return normal(random); }, [&] { return 1e9 + 1e-3 * normal(random); },
      [&] { return std::exp(20 * normal(random)); },
      [&] { return std::cauchy_distribution<double>()(random); },
      [&] { return random() % 5000 == 0 ? -1e300 : 1 + 1e-6 * normal(random); }};
  for (const auto& draw : draws) {
    Reals values(100'001);
    std::ranges::generate(values, draw);
    const Statistics binned = describe(values, 100'000);
    const Statistics exact = describe(values);
    std::ranges::sort(values);
    CHECK(binned.quantile_error > 0);
    CHECK(exact.quantile_error == 0);
    for (const auto& [estimate, rank] :
         {std::pair(binned.p05, 5000), {binned.p50, 50000}, {binned.p95, 95000}}) {
      CHECK(std::abs(estimate - values[rank]) <= binned.quantile_error);
      // A tenth of a percentile.
      CHECK(values[rank - 100] <= estimate);
      CHECK(estimate <= values[rank + 100]);
    }
    CHECK(binned.min == values.front());
    CHECK(binned.max == values.back());
    CHECK(std::abs(binned.mean - exact.mean) <= 1e-14 * (std::abs(exact.mean) + exact.sd));
    CHECK(std::abs(binned.sd / exact.sd - 1) < 1e-7);
    CHECK(describe(values, 100'000).p05 == binned.p05);
  }
}

TEST_CASE("few distinct values have exact quantiles in little memory, infinities too") {
  Reals values;
  for (int i = 0; i < 100'001; ++i) values.push_back(i % 10 == 0 ? HUGE_VAL : i % 10 - 2);
  const Statistics statistics = describe(values, 0);
  CHECK(Reals{statistics.p05, statistics.p50, statistics.p95, statistics.quantile_error} ==
        Reals{-1, 4, HUGE_VAL, 0});
  CHECK(statistics.mean == HUGE_VAL);
}

}  // namespace
}  // namespace kernelc::study
