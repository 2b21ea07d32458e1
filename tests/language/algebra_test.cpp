#include <doctest/doctest.h>
#include <fmt/format.h>

#include <cmath>
#include <complex>
#include <limits>
#include <random>

#include "support/error.hpp"
#include "tests/support/models.hpp"

namespace kernelc::testing {
namespace {

using Complex = std::complex<double>;
using Wide = std::complex<long double>;

struct System {
  std::int64_t size;
  std::int64_t columns;  ///< of the right side; 0 for a vector
  bool complex_matrix;
  bool complex_side;
  Precision precision;
};

// Multiples of 1/1024, which both precisions hold exactly.
std::vector<Complex> random_entries(std::mt19937_64& random, std::int64_t count, bool is_complex) {
  const auto part = [&] { return static_cast<double>(random() % 2049) / 1024 - 1; };
  std::vector<Complex> entries;
  while (std::ssize(entries) < count) entries.push_back({part(), is_complex ? part() : 0});
  return entries;
}

void give(Request& request, const std::string& name, const Shape& shape, const std::vector<Complex>& entries,
          bool is_complex) {
  std::vector<double> reals;
  for (const Complex entry : entries) reals.push_back(entry.real());
  is_complex ? request.complex_array(name, shape, entries) : request.array(name, shape, reals);
}

void check_residuals(const System& system) {
  constexpr std::int64_t samples = 37;
  const std::int64_t n = system.size;
  const std::int64_t width = std::max<std::int64_t>(system.columns, 1);
  const std::string source = fmt::format(
      "kernel k {{ param a[{0}, {0}]: {1}; param b[{0}{2}]: {3}; output x = linsolve(a, b) }}", n,
      system.complex_matrix ? "complex" : "real", system.columns == 0 ? "" : fmt::format(", {}", width),
      system.complex_side ? "complex" : "real");
  INFO(source);
  std::mt19937_64 random(n);
  std::vector<Complex> a = random_entries(random, samples * n * n, system.complex_matrix);
  const std::vector<Complex> b = random_entries(random, samples * n * width, system.complex_side);
  // Elimination with no pivoting, or by the first entry that is not zero, fails on these.
  for (std::int64_t sample = 0; sample < samples; sample += 2)
    a[sample * n * n] = sample % 4 == 0 && n > 1 ? 0 : 0x1p-40;
  Request request;
  give(request, "a", {samples, n, n}, a, system.complex_matrix);
  const Shape side_shape = system.columns == 0 ? Shape{samples, n} : Shape{samples, n, width};
  give(request, "b", side_shape, b, system.complex_side);
  const RunResult run = compile(source, {.precision = system.precision}).run(request);
  REQUIRE(run["x"].shape() == side_shape);
  CHECK(is_complex(run["x"].type()) == (system.complex_matrix || system.complex_side));

  const double epsilon = system.precision == Precision::f32 ? std::numeric_limits<float>::epsilon()
                                                            : std::numeric_limits<double>::epsilon();
  for (std::int64_t sample = 0; sample < samples; ++sample) {
    for (std::int64_t column = 0; column < width; ++column) {
      long double largest_residual = 0;
      long double largest_terms = 0;
      for (std::int64_t row = sample * n; row < (sample + 1) * n; ++row) {
        Wide residual = b[row * width + column];
        long double terms = 0;
        for (std::int64_t j = 0; j < n; ++j) {
          const Wide term =
              Wide(a[row * n + j]) * Wide(complex_at(run, "x", (sample * n + j) * width + column));
          residual -= term;
          terms += abs(term);
        }
        REQUIRE(std::isfinite(terms));
        largest_residual = std::max(largest_residual, abs(residual));
        largest_terms = std::max(largest_terms, terms);
      }
      // Wilkinson's bound on the backward error, 3 n roundings, for pivots that do not grow.
      CHECK_MESSAGE(largest_residual <= 1.5 * static_cast<double>(n) * epsilon * largest_terms, "sample ",
                    sample);
    }
  }
}

}  // namespace

TEST_CASE("`linsolve` leaves a residual of rounding size, while lanes choose different pivots") {
  for (const System& system : std::vector<System>{
           {1, 0, false, false, Precision::f64},
           {2, 0, false, true, Precision::f64},
           {3, 3, true, false, Precision::f64},
           {4, 0, true, true, Precision::f32},
           {5, 2, false, false, Precision::f32},
           {8, 0, false, false, Precision::f64},
           {20, 3, false, false, Precision::f64},
           {20, 0, true, true, Precision::f64},
       }) {
    check_residuals(system);
  }
}

TEST_CASE("`linsolve` finds known solutions, of ints and at any scale") {
  const RunResult run = compile(R"(
    kernel k {
      param zero: int = 0
      param scale
      let a = [[zero, 2, 1], [1, zero, zero], [2, 4, zero]]
      output whole = linsolve(a, [7, 1, 10])
      output scaled = linsolve(scale * 1i * a, scale * [7, 1, 10])
      output inverse = linsolve([[zero, 2], [4, zero]], [[1, 0], [0, 1]])
    })")
                            .run(Request().each("scale", {1, 0x1p1000, 0x1p-1000}));
  for (std::size_t i = 0; i < 9; ++i) {
    const auto expected = static_cast<double>(1 + i % 3);
    CHECK(at(run, "whole", i) == expected);
    CHECK(complex_at(run, "scaled", i) == Complex(0, -expected));
  }
  const std::vector<double> inverse = {0, 0.25, 0.5, 0};
  for (std::size_t i = 0; i < inverse.size(); ++i) CHECK(at(run, "inverse", i) == inverse[i]);
}

TEST_CASE("a singular matrix gives values that are not finite, in its own sample only") {
  const RunResult run =
      compile(
          "kernel k { param a[2, 2]; output finite = [all(isfinite(linsolve(a, [1, 3]))), "
          "all(isfinite(linsolve(1i * a, [1, 3])))] }")
          .run(Request().array("a", {4, 2, 2}, {1, 2, 2, 4, 0, 1, 0, 2, 0, 0, 0, 0, 1, 2, 3, 4}));
  for (std::size_t i = 0; i < 8; ++i) CHECK_MESSAGE(at(run, "finite", i) == (i < 6 ? 0 : 1), i);
}

TEST_CASE("a matrix that only rounding keeps from being singular gives NaN, in any units") {
  for (const Precision precision : {Precision::f64, Precision::f32}) {
    // A product of 4 x 3 and 3 x 4 has rank 3. Adding 4 to its diagonal makes that dominant.
    const RunResult run = compile(R"(kernel k {
      param left = uniform([zeros(3) for i in 0..4] - 0.5, 0.5)
      param right = uniform([zeros(4) for i in 0..3] - 0.5, 0.5)
      param rows = 10^uniform(zeros(4) - 2, 2)
      param columns = 10^uniform(zeros(4) - 9, 9)
      let product = left @ right
      let singular = [rows[i] * product[i] * columns for i in 0..4]
      let sound = [rows[i] * [product[i, j] + 4 * real(i == j) for j in 0..4] * columns for i in 0..4]
      output is_refused = all(isnan(linsolve(singular, rows))) and all(isnan(linsolve(singular, singular[.., 0])))
      output error = max(abs(linsolve(sound, sound @ (1 / columns)) * columns - 1)) })",
                                  {.precision = precision})
                              .run(Request().count(2000));
    // Rows that differ by 1e4 can lead pivoting to lose as many digits.
    const double bound = 1e4 * (precision == Precision::f32 ? 0x1p-23 : 0x1p-52);
    int refused = 0;
    int solved = 0;
    for (std::size_t i = 0; i < 2000; ++i) {
      refused += at(run, "is_refused", i) == 1 ? 1 : 0;
      solved += at(run, "error", i) < bound ? 1 : 0;
    }
    CHECK(refused == 2000);
    CHECK(solved == 2000);
  }
}

TEST_CASE("`diff` flows through the exchange of rows") {
  // The solution is [2 - 3, 3 p - 1] / (2 p - 1), and the pivot changes at |p| = 1.
  const std::vector<double> values = {0, 0.25, 1, 3};
  const RunResult run =
      compile("kernel k { param p; output slope = diff(linsolve([[p, 1], [1, 2]], [1, 3]), p) }")
          .run(Request().each("p", values));
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double square = std::pow(2 * values[i] - 1, 2);
    CHECK(at(run, "slope", 2 * i) == doctest::Approx(2 / square).epsilon(1e-14));
    CHECK(at(run, "slope", 2 * i + 1) == doctest::Approx(-1 / square).epsilon(1e-14));
  }
}

TEST_CASE("`linsolve` refuses shapes that do not fit, and names them") {
  for (const auto& [a, b] : {std::pair{"2, 3", "2"}, std::pair{"3, 3", "2"}, std::pair{"3", "3"},
                             std::pair{"2, 2", "3, 2"}, std::pair{"2, 2", "2, 2, 2"}}) {
    const std::string source =
        fmt::format("kernel k {{ param a[{}]; param b[{}]; output x = linsolve(a, b) }}", a, b);
    const std::string call = fmt::format("linsolve(real[{}], real[{}])", a, b);
    CHECK_THROWS_WITH_AS((void)lower(source), doctest::Contains(call.c_str()), Error);
  }
}

}  // namespace kernelc::testing
