// The C library in extended precision is the referee.

#include <doctest/doctest.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <complex>
#include <limits>
#include <numbers>
#include <random>

#include "tests/support/models.hpp"

namespace kernelc::testing {
namespace {

using Long = long double;
using Wide = std::complex<Long>;
using Complex = std::complex<double>;

constexpr Long one = 1;

struct Function {
  std::string name;
  Wide (*value)(Wide);
  Wide (*slope)(Wide);
  /// The error allowed in each part, in epsilons: half for each rounding in the formula, and one for each
  /// call of SLEEF, as far as they reach the result.
  double roundings;
};

const std::vector<Function>& functions() {
  static const std::vector<Function> all = {
      {"sqrt", [](Wide z) { return sqrt(z); }, [](Wide z) { return one / 2 / sqrt(z); }, 2},
      {"exp", [](Wide z) { return exp(z); }, [](Wide z) { return exp(z); }, 3},
      {"log", [](Wide z) { return log(z); }, [](Wide z) { return one / z; }, 3},
      {"sin", [](Wide z) { return sin(z); }, [](Wide z) { return cos(z); }, 4},
      {"cos", [](Wide z) { return cos(z); }, [](Wide z) { return -sin(z); }, 4},
      {"tan", [](Wide z) { return tan(z); }, [](Wide z) { return one / (cos(z) * cos(z)); }, 5},
      {"sinh", [](Wide z) { return sinh(z); }, [](Wide z) { return cosh(z); }, 4},
      {"cosh", [](Wide z) { return cosh(z); }, [](Wide z) { return sinh(z); }, 4},
      {"tanh", [](Wide z) { return tanh(z); }, [](Wide z) { return one / (cosh(z) * cosh(z)); }, 5},
      {"asin", [](Wide z) { return asin(z); }, [](Wide z) { return one / (sqrt(-z + one) * sqrt(z + one)); },
       5},
      {"acos", [](Wide z) { return acos(z); }, [](Wide z) { return -one / (sqrt(-z + one) * sqrt(z + one)); },
       5},
      {"atan", [](Wide z) { return atan(z); }, [](Wide z) { return one / (z * z + one); }, 4},
      {"asinh", [](Wide z) { return asinh(z); }, [](Wide z) { return one / cosh(asinh(z)); }, 5},
      {"acosh", [](Wide z) { return acosh(z); }, [](Wide z) { return one / (sqrt(z - one) * sqrt(z + one)); },
       5},
      {"atanh", [](Wide z) { return atanh(z); }, [](Wide z) { return one / (one - z * z); }, 4},
  };
  return all;
}

template <class Real>
constexpr Precision precision_of = std::is_same_v<Real, float> ? Precision::f32 : Precision::f64;

std::string text(Wide z) {
  return fmt::format("({}, {})", static_cast<double>(z.real()), static_cast<double>(z.imag()));
}

/// Gathers wrong results, so that a broken function is one failure.
class Faults {
 public:
  void expect(bool is_right, std::string_view formula, Wide argument, Wide found, Wide expected) {
    constexpr std::size_t most_text = 3000;
    if (is_right || text_.size() > most_text) return;
    text_ += fmt::format("{} at {} is {}, not {}\n", formula, text(argument), text(found), text(expected));
  }
  [[nodiscard]] const std::string& list() const { return text_; }

 private:
  std::string text_;
};

// Below the normal range, the unit of error is the least subnormal number. A zero must have the right sign.
template <class Real>
bool part_is_near(Long found, Long expected, double roundings) {
  using Format = std::numeric_limits<Real>;
  if (std::isnan(expected)) return std::isnan(found);
  if (std::signbit(found) != std::signbit(expected)) return false;
  if (found == static_cast<Real>(expected)) return true;
  return std::isfinite(expected) &&
         std::abs(found - expected) <=
             roundings * (Format::epsilon() * std::abs(expected) + Format::denorm_min());
}

template <class Real>
bool parts_are_near(Wide found, Wide expected, double roundings) {
  return part_is_near<Real>(found.real(), expected.real(), roundings) &&
         part_is_near<Real>(found.imag(), expected.imag(), roundings);
}

template <class Real>
bool is_near_in_modulus(Wide found, Wide expected, Long roundings) {
  using Format = std::numeric_limits<Real>;
  return abs(found - expected) <= roundings * (Format::epsilon() * abs(expected) + Format::denorm_min());
}

Wide unsigned_parts(Wide z) { return {std::abs(z.real()), std::abs(z.imag())}; }

template <class Real>
std::vector<Complex> signed_grid(const std::vector<double>& sizes) {
  std::vector<double> parts;
  for (const double size : sizes)
    parts.insert(parts.end(), {static_cast<Real>(size), -static_cast<Real>(size)});
  std::vector<Complex> grid;
  for (const double x : parts) {
    for (const double y : parts) grid.emplace_back(x, y);
  }
  return grid;
}

/// Every scale, both sides of each threshold in the library, and the neighbourhood of the unit circle.
template <class Real>
std::vector<Complex> hard_arguments() {
  using Format = std::numeric_limits<Real>;
  constexpr double epsilon = Format::epsilon();
  const double overflow = std::log(Format::max());
  std::vector<double> sizes = {0, Format::denorm_min(), 1000 * Format::denorm_min(), Format::min(),
                               Format::max()};
  sizes.insert(sizes.end(),
               {1 - epsilon / 2, 1, 1 + epsilon, std::sqrt(epsilon), 0.01, 0.3, 0.7, 1.4, 2, 5.5});
  sizes.insert(sizes.end(), {std::numbers::pi / 2, std::numbers::pi, 19.9, 20.1, 0x0.fp-50, 0x1.1p-50,
                             0x0.fp50, 0x1.1p50});
  for (const double x :
       {overflow - 1, overflow - 0.3, overflow + 0.2, overflow + 0.9, 1.5 * overflow, 2.02 * overflow})
    sizes.push_back(x);
  for (int i = 0; i < 16; ++i) sizes.push_back(std::pow(Format::max(), (i - 7.5) / 7.9));
  std::vector<Complex> arguments = signed_grid<Real>(sizes);

  std::mt19937_64 random(1);
  const auto fraction = [&] { return static_cast<double>(random() >> 11) * 0x1p-53; };
  for (int i = 0; i < 3000; ++i) {
    const double radius = i % 3 == 0   ? 1
                          : i % 3 == 1 ? 1 + std::pow(epsilon, fraction()) * (fraction() - 0.5)
                                       : 8 * fraction();
    const Complex z = std::polar(radius, 2 * std::numbers::pi * fraction());
    arguments.emplace_back(static_cast<Real>(z.real()), static_cast<Real>(z.imag()));
  }
  return arguments;
}

RunResult run_on(const Model& model, const std::vector<Complex>& arguments) {
  return model.run(Request().complex_array("z", {std::ssize(arguments)}, arguments));
}

template <class Real>
void check_functions() {
  using Format = std::numeric_limits<Real>;
  std::string source = "kernel k { param z: complex; output abs = abs(z); output arg = arg(z)\n";
  for (const Function& function : functions()) source += fmt::format("output {0} = {0}(z)\n", function.name);
  std::vector<Complex> arguments = hard_arguments<Real>();
  for (const Complex z : signed_grid<Real>({0, 1, 2, 1000, Format::infinity(), Format::quiet_NaN()}))
    arguments.push_back(z);

  for (const Isa isa : isas_here()) {
    const RunResult run =
        run_on(compile(source + "}", {.precision = precision_of<Real>, .isa = isa}), arguments);
    Faults faults;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const Wide z = arguments[i];
      const Wide polar(at(run, "abs", i), at(run, "arg", i));
      faults.expect(parts_are_near<Real>(polar, {abs(z), arg(z)}, 1.5), "abs, arg", z, polar,
                    {abs(z), arg(z)});
      for (const Function& function : functions()) {
        const Wide found = complex_at(run, function.name, i);
        const Wide expected = function.value(z);
        // C leaves the sign of one part open where the other is lost.
        const bool has_open_sign = std::isnan(z.real()) || std::isnan(z.imag()) ||
                                   std::isnan(expected.real()) || std::isnan(expected.imag()) ||
                                   (std::isinf(z.real()) && std::isinf(z.imag()));
        faults.expect(has_open_sign ? parts_are_near<Real>(unsigned_parts(found), unsigned_parts(expected),
                                                           function.roundings)
                                    : parts_are_near<Real>(found, expected, function.roundings),
                      function.name, z, found, expected);
      }
    }
    CHECK_MESSAGE(faults.list() == "", info(isa).name);
  }
}

template <class Real>
void check_division() {
  using Format = std::numeric_limits<Real>;
  const std::vector<Complex> grid =
      signed_grid<Real>({0, 3 * Format::denorm_min(), Format::min(), std::sqrt(Format::min()) / 7, 1e-14, 0.7,
                         3e14, 7 * std::sqrt(Format::max()), Format::max() / 1.5});
  std::vector<Complex> tops;
  std::vector<Complex> bottoms;
  for (std::size_t i = 0; i < grid.size() * grid.size(); i += 5) {
    tops.push_back(grid[i / grid.size()]);
    bottoms.push_back(grid[i % grid.size()]);
  }
  const RunResult run =
      compile("kernel k { param a: complex; param b: complex; output q = [a / b, re(a) / b] }",
              {.precision = precision_of<Real>})
          .run(Request()
                   .complex_array("a", {std::ssize(tops)}, tops)
                   .complex_array("b", {std::ssize(tops)}, bottoms));
  Faults faults;
  for (std::size_t i = 0; i < 2 * tops.size(); ++i) {
    const Wide top = i % 2 == 0 ? tops[i / 2] : tops[i / 2].real();
    const Wide bottom = bottoms[i / 2];
    const Wide found = complex_at(run, "q", i);
    const Wide expected = top / bottom;
    const bool fits = abs(expected) <= Format::max();
    if (!fits && std::max(std::abs(expected.real()), std::abs(expected.imag())) <= Format::max()) continue;
    // Two roundings in the squared modulus, two in the inverse, and sqrt(5) in the product.
    faults.expect(fits ? is_near_in_modulus<Real>(found, expected, 3.2) : !(abs(found) <= Format::max()),
                  text(top) + " / z", bottom, found, expected);
  }
  CHECK(faults.list() == "");
}

template <class Real>
void check_powers() {
  const std::vector<Complex> exponents = {0, 1, 2, 3, -1, -2, 7, 24, 0.5, -1.25, {0, 1}, {2, -0.75}};
  std::vector<std::string> constants;
  for (const Complex b : exponents)
    constants.push_back(b.imag() == 0 ? fmt::format("z^{}", b.real())
                                      : fmt::format("z^({} + {}i)", b.real(), b.imag()));
  const Model model = compile(fmt::format(R"(
    kernel k {{
      param z: complex
      param b: complex
      output constant = [{}]
      output varying = [z^b, z^re(b), z^int(re(b)), re(z)^b]
    }})",
                                          fmt::join(constants, ", ")),
                              {.precision = precision_of<Real>});
  std::vector<Complex> bases;
  std::vector<Complex> varying;
  for (const Complex z : signed_grid<Real>({0, 0.1, 0.6, 1, 2.3, 9})) {
    if (z.real() == 0) continue;
    bases.insert(bases.end(), exponents.size(), z);
    varying.insert(varying.end(), exponents.begin(), exponents.end());
  }
  const RunResult run = model.run(Request()
                                      .complex_array("z", {std::ssize(bases)}, bases)
                                      .complex_array("b", {std::ssize(bases)}, varying));
  Faults faults;
  const auto judge = [&](Wide found, Wide base, Wide exponent) {
    const Wide expected = exp(exponent * log(base));
    // A product's error grows with the exponent, and `exp` turns its argument's absolute error into a
    // relative one.
    const Long roundings = 3 + 2 * abs(exponent) * std::max(one, abs(log(base)));
    faults.expect(is_near_in_modulus<Real>(found, expected, roundings), "z^" + text(exponent), base, found,
                  expected);
  };
  for (std::size_t i = 0; i < bases.size(); ++i) {
    const Wide z = bases[i];
    const Wide b = varying[i];
    judge(complex_at(run, "constant", i * exponents.size() + i % exponents.size()), z, b);
    judge(complex_at(run, "varying", 4 * i), z, b);
    judge(complex_at(run, "varying", 4 * i + 1), z, b.real());
    judge(complex_at(run, "varying", 4 * i + 2), z, std::trunc(b.real()));
    judge(complex_at(run, "varying", 4 * i + 3), z.real(), b);
  }
  CHECK(faults.list() == "");
}

template <class Real>
void check_derivatives() {
  std::vector<Function> all = functions();
  all.push_back({"inverse", nullptr, [](Wide z) { return -one / (z * z); }, 3});
  all.push_back({"cube", nullptr, [](Wide z) { return 3 * one * z * z; }, 3});
  all.push_back(
      {"tower", nullptr, [](Wide z) { return exp(z / 12.0L * log(z)) * (log(z) + one) / 12.0L; }, 6});
  std::string source = R"(
    fn inverse(z) = 1 / z
    fn cube(z) = z^3
    fn tower(z) = z^(z / 12)
    kernel k {
      param p[2]
      let z = complex(p[0], p[1])
      output modulus = diff(abs(z), p)
      output angle = diff(arg(z), p)
  )";
  for (const Function& function : all) source += fmt::format("output {0} = diff({0}(z), p)\n", function.name);
  // The axes, the diagonals, both sides of each cut and the unit circle, but no branch point.
  std::vector<Complex> arguments = signed_grid<Real>({0, 0.001, 0.6, 0.8, 1, 2, 12});
  std::erase_if(arguments,
                [](Complex z) { return z.real() * z.imag() == 0 && (abs(z) == 0 || abs(z) == 1); });
  std::vector<double> parts;
  for (const Complex z : arguments) parts.insert(parts.end(), {z.real(), z.imag()});
  const RunResult run = compile(source + "}", {.precision = precision_of<Real>})
                            .run(Request().array("p", {std::ssize(arguments), 2}, parts));
  Faults faults;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Wide z = arguments[i];
    const auto judge_gradient = [&](const char* name, Wide expected) {
      const Wide found(at(run, name, 2 * i), at(run, name, 2 * i + 1));
      faults.expect(is_near_in_modulus<Real>(found, expected, 4), name, z, found, expected);
    };
    judge_gradient("modulus", z / abs(z));
    judge_gradient("angle", Wide(0, 1) * z / norm(z));
    for (const Function& function : all) {
      for (const std::size_t part : {0, 1}) {
        const Wide found = complex_at(run, function.name, 2 * i + part);
        const Wide expected = function.slope(z) * (part == 0 ? Wide(1) : Wide(0, 1));
        // The quotient rule subtracts, which may double the error.
        faults.expect(is_near_in_modulus<Real>(found, expected, 2 * function.roundings),
                      fmt::format("diff({}, p[{}])", function.name, part), z, found, expected);
      }
    }
  }
  CHECK(faults.list() == "");
}

}  // namespace

TEST_CASE_TEMPLATE("each part of a complex function is right over the whole range", Real, double, float) {
  check_functions<Real>();
}

TEST_CASE_TEMPLATE("a complex quotient is right wherever it fits", Real, double, float) {
  check_division<Real>();
}

TEST_CASE_TEMPLATE("complex powers are right for constant and varying exponents", Real, double, float) {
  check_powers<Real>();
}

TEST_CASE_TEMPLATE("derivatives of complex functions are right, on the axes too", Real, double, float) {
  check_derivatives<Real>();
}

TEST_CASE("whole powers are exact products, and powers of zero are NumPy's") {
  const Model model = compile(R"(
    kernel k {
      param z: complex
      param p = 3
      output whole = [z^0, z^2, z^p, z^-2, z^99]
      output others = [z^1.5, z^(1 + 1i), z^-0.5, z^1i]
      output by_exponent = diff(z^p, p)
    })");
  const RunResult run = run_on(model, {{1, 1}, 0});
  const std::vector<Complex> products = {1, {0, 2}, {-2, 2}, {0, -0.5}, {-0x1p49, 0x1p49}};
  for (std::size_t i = 0; i < products.size(); ++i) CHECK(complex_at(run, "whole", i) == products[i]);
  CHECK(is_near_in_modulus<double>(complex_at(run, "by_exponent"), Wide(-2, 2) * log(Wide(1, 1)), 4));

  CHECK(complex_at(run, "whole", 5) == 1.0);
  for (const std::size_t i : {6, 7, 9}) CHECK(complex_at(run, "whole", i) == 0.0);
  for (const std::size_t i : {4, 5}) CHECK(complex_at(run, "others", i) == 0.0);
  for (const std::size_t i : {6, 7}) CHECK(std::isnan(complex_at(run, "others", i).real()));
  CHECK(complex_at(run, "by_exponent", 1) == 0.0);
}

TEST_CASE("`conj`, `arg` and `norm` take arrays and reals, and give reals where NumPy does") {
  const RunResult run = run_on(compile(R"(
    kernel k {
      param z: complex
      output mirrored = conj([z, 2i])
      output plain = conj(re(z))
      output angles = arg([re(z), -re(z)])
      output length = norm([z, 12i])
    })"),
                               {{3, 4}});
  CHECK(complex_at(run, "mirrored", 0) == Complex(3, -4));
  CHECK(complex_at(run, "mirrored", 1) == Complex(0, -2));
  CHECK(run["plain"].type() == DType::f64);
  CHECK(at(run, "plain") == 3);
  CHECK(at(run, "angles", 0) == 0);
  CHECK(at(run, "angles", 1) == std::numbers::pi);
  CHECK(run["length"].type() == DType::f64);
  CHECK(at(run, "length") == 13);
}

}  // namespace kernelc::testing
