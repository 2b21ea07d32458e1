#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "tests/support/models.hpp"

namespace kernelc::testing {
namespace {

Model drawing(const std::string& params, const CompileOptions& options = {}) {
  return compile(fmt::format("model m {{ {}\nstate y; y' = 0; solve {{ t1 = 0; dt = 1 }} }}", params),
                 options);
}

/// Kolmogorov's distance between the values and a distribution, times the root of their number.
template <class Cdf>
double scaled_distance(const Array& array, Cdf cdf) {
  std::vector<double> values(array.elements<double>().begin(), array.elements<double>().end());
  std::ranges::sort(values);
  const auto count = static_cast<double>(values.size());
  double distance = 0;
  for (std::size_t i = 0; i < values.size(); ++i)
    distance = std::max(distance, std::abs(cdf(values[i]) - static_cast<double>(i) / count));
  return distance * std::sqrt(count);
}

}  // namespace

// From a separate Python program that follows docs/language.md. These may never change.
TEST_CASE("a seed's draws are the documented ones") {
  for (const Isa isa : isas_here()) {
    const Model model = drawing("param u = uniform([0, 0], 1); param σ = normal(0, 1)", {.isa = isa});
    RunRequest request;
    const RunResult plain = model.run(request);
    CHECK(at(plain, "u", 0) == 0.4657218458097174);
    CHECK(at(plain, "u", 1) == 0.779997487297811);
    CHECK(std::abs(at(plain, "σ") + 2.019314816580751) < 2e-15);

    request.seed = 0xFFFFFFFFFFFFFFFD;
    request.first = (std::int64_t{1} << 40) + 5;
    const RunResult far = model.run(request);
    CHECK(at(far, "u", 0) == 0.5418033484628059);
    CHECK(at(far, "u", 1) == 0.728555822267958);
    CHECK(std::abs(at(far, "σ") - 1.3774184102622706) < 2e-15);
  }
  CHECK(at(drawing("param u = uniform(0, 1)", {.precision = Precision::f32}).run({}), "u") ==
        std::floor(0.4657218458097174 * 0x1p24) / 0x1p24);
}

TEST_CASE("a draw depends on its name and its count, and on no other name") {
  Request request;
  request.count(20);
  const RunResult whole = drawing("param u = uniform(zeros(40), 1)").run(request);
  CHECK(difference(
            whole,
            drawing("param other = normal(0, 1); param u = [uniform(0, 1) for i in 0..40]").run(request)) ==
        "");

  const RunResult lazy =
      drawing("param c = uniform(0, 1); param u = [if c < 0.5 then uniform(0, 1) else -1, uniform(0, 1)]")
          .run(request);
  const RunResult chained = drawing("param u = 0.25 < uniform(0, 1) < 0.75").run(request);
  for (std::size_t i = 0; i < 20; ++i) {
    CHECK(at(lazy, "u", 2 * i + 1) == at(whole, "u", 40 * i + (at(lazy, "c", i) < 0.5 ? 1 : 0)));
    CHECK((at(chained, "u", i) == 1) == (std::abs(at(whole, "u", 40 * i) - 0.5) < 0.25));
  }
}

TEST_CASE("draws follow their distributions") {
  // Exceeded by chance once in a thousand.
  constexpr double critical = 1.95;
  const RunResult run =
      drawing(
          "param u = uniform(2, 5); param n = normal([1, 1], 3); output sum = (n[0] + n[1] - 2) / sqrt(18)")
          .run(Request().count(100'000));
  const auto standard_normal = [](double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; };
  CHECK(scaled_distance(run["u"], [](double x) { return (x - 2) / 3; }) < critical);
  CHECK(scaled_distance(run["n"], [&](double x) { return standard_normal((x - 1) / 3); }) < critical);
  CHECK(scaled_distance(run["sum"], standard_normal) < critical);
}

}  // namespace kernelc::testing
