#include <doctest/doctest.h>
#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <map>

#include "tests/support/models.hpp"

namespace kernelc::testing {
namespace {

using Long = long double;

// The C library in extended precision is the referee.
const std::map<std::string, Long (*)(Long)>& references() {
  static const std::map<std::string, Long (*)(Long)> all = {
      {"sqrt(x)", sqrtl},
      {"cbrt(x)", cbrtl},
      {"exp(x)", expl},
      {"expm1(x)", expm1l},
      {"log(x)", logl},
      {"log1p(x)", log1pl},
      {"log2(x)", log2l},
      {"log10(x)", log10l},
      {"sin(x)", sinl},
      {"cos(x)", cosl},
      {"tan(x)", tanl},
      {"asin(x)", asinl},
      {"acos(x)", acosl},
      {"atan(x)", atanl},
      {"sinh(x)", sinhl},
      {"cosh(x)", coshl},
      {"tanh(x)", tanhl},
      {"asinh(x)", asinhl},
      {"acosh(x)", acoshl},
      {"atanh(x)", atanhl},
      {"erf(x)", erfl},
      {"erfc(x)", erfcl},
      {"lgamma(x)", lgammal},
      {"tgamma(x)", tgammal},
      {"floor(x)", floorl},
      {"ceil(x)", ceill},
      {"round(x)", nearbyintl},
      {"atan2(x, -2)", [](Long x) { return atan2l(x, -2); }},
      {"hypot(x, x / 2)", [](Long x) { return hypotl(x, x / 2); }},
      {"x^0.375", [](Long x) { return powl(x, 0.375); }},
      {"x^3", [](Long x) { return powl(x, 3); }},
      {"x^-2", [](Long x) { return powl(x, -2); }},
      {"abs(x)^1.5", [](Long x) { return powl(fabsl(x), 1.5); }},
      {"2^x", exp2l},
      {"abs(x) % 0.75", [](Long x) { return fmodl(fabsl(x), 0.75); }},
      {"abs(x) % (3 / 2^100)", [](Long x) { return fmodl(fabsl(x), 0x3p-100L); }},
  };
  return all;
}

template <class Real>
void check_maths(Precision precision) {
  using Format = std::numeric_limits<Real>;
  std::vector<double> arguments = {Format::quiet_NaN()};
  const auto add = [&](double x) {
    arguments.insert(arguments.end(), {static_cast<Real>(x), -static_cast<Real>(x)});
  };
  for (const double x : {0.0, 0.5, 1.0, 1.5, 2.5, 9.5, 26.5, 88.6, 89.3, 709.5, 710.3}) add(x);
  for (const Real x : {Format::max(), Format::min(), Format::infinity()}) add(x);
  for (int i = 0; i < 150; ++i) add(std::pow(Format::max(), (i - 74.5) / 75));
  for (int i = 1; i < 60; ++i) add(0.173 * i);

  std::string outputs;
  for (const auto& [formula, reference] : references()) outputs += formula + ", ";
  const std::string source = fmt::format(
      "model m {{ param x; state y; y' = 0; output o = [{}]; solve {{ t1 = 0; dt = 1 }} }}", outputs);
  for (const Isa isa : isas_here()) {
    const RunResult run =
        compile(source, {.precision = precision, .isa = isa}).run(Request().each("x", arguments));
    std::size_t element = 0;
    std::string faults;
    for (const double x : arguments) {
      for (const auto& [formula, reference] : references()) {
        const double found = at(run, "o", element++);
        const auto expected = static_cast<Real>(reference(x));
        // SLEEF promises 1.5 ulp at worst, and a product of three rounds twice. Denormal results are not
        // judged.
        const double allowed = 2 * Format::epsilon() * std::abs(expected) + Format::min();
        if (found == expected || (std::isnan(found) && std::isnan(expected))) continue;
        if (std::isfinite(expected) && std::abs(found - expected) <= allowed) continue;
        faults += fmt::format("{} at {} is {}, not {}\n", formula, x, found, expected);
      }
    }
    CHECK_MESSAGE(faults.substr(0, 2000) == "", info(isa).name);
  }
}

}  // namespace

TEST_CASE("the maths library is right over the whole range of f64") { check_maths<double>(Precision::f64); }
TEST_CASE("the maths library is right over the whole range of f32") { check_maths<float>(Precision::f32); }

}  // namespace kernelc::testing
