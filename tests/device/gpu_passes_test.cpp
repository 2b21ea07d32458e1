#include <doctest/doctest.h>
#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <random>

#include "compiler/ir/phases.hpp"
#include "compiler/pipeline.hpp"
#include "tests/compiler/program_generator.hpp"
#include "tests/support/models.hpp"
#include "tests/support/scratch_folder.hpp"

namespace kernelc::testing {
namespace {

using ir::Op;

constexpr double inf = std::numeric_limits<double>::infinity();
constexpr double nan = std::numeric_limits<double>::quiet_NaN();
constexpr double epsilon = std::numeric_limits<double>::epsilon();
constexpr double tiniest = std::numeric_limits<double>::denorm_min();
constexpr std::array awkward = {0.0,      -0.0, inf,  -inf,      nan,       tiniest, 1e-300, 1e-160, 0x1p-512,
                                0x1p-256, 1.0,  -3.0, 0x1.fp255, 0x1.fp511, 1e160,   -1e300, 1.7e308};

SampleProgram for_gpu(SampleProgram program) {
  program.function = optimise_for_gpu(std::move(program.function));
  return program;
}

RunResult run(const SampleProgram& program, const RunRequest& request) {
  return interpret(program, request, best_isa());
}

int count_in_step(const SampleProgram& program, Op op) {
  const ir::Function& function = program.function;
  int count = 0;
  function.walk(function.control(ir::Phases(function).steps).body,
                [&](ir::Value value) { count += function[value].op == op ? 1 : 0; });
  return count;
}

bool is_near(double a, double b, double ulps) {
  if (!std::isfinite(a) || !std::isfinite(b)) return a == b || (std::isnan(a) && std::isnan(b));
  return std::abs(a - b) <= ulps * std::max(epsilon * std::abs(b), tiniest);
}

/// One Euler step from 0, so that `y` ends as the slope, or the sample fails if that is not finite.
SampleProgram with_slope(std::string_view slope) {
  return lower(
      fmt::format("model m {{ state x; state s; state y = 0; x' = 0; s' = 0; y' = {}\n"
                  "solve {{ t1 = 1; dt = 1; method = euler }} }}",
                  slope));
}

}  // namespace

TEST_CASE("a division by a power of a root becomes products of one rsqrt") {
  for (const char* slope : {"x / sqrt(s)", "x / sqrt(s)^3", "x / (s * sqrt(s))", "x * norm([x, s])^-7",
                            "x / (sqrt(s) * sqrt(s) * sqrt(s))"}) {
    INFO(std::string(slope));
    const SampleProgram program = for_gpu(with_slope(slope));
    CHECK(count_in_step(program, Op::rsqrt) == 1);
    CHECK(count_in_step(program, Op::sqrt) == 0);
    CHECK(count_in_step(program, Op::divide) == 0);
  }
}

TEST_CASE("the cube or fifth power of an inverse norm comes straight from a guess, at any scale") {
  std::vector<double> scales(awkward.begin(), awkward.end());
  for (int i = -200; i <= 200; ++i) scales.push_back(std::ldexp(1 + std::abs(i) / 211.0, i));
  Request request;
  request.each("s", scales).shared("x", 0.75);
  for (const int power : {3, 5}) {
    const SampleProgram lowered = with_slope(fmt::format("-x / norm([s, s / 2])^{}", power));
    const SampleProgram program = for_gpu(lowered);
    CHECK(count_in_step(program, Op::rsqrt_guess) == 1);
    CHECK(count_in_step(program, Op::rsqrt) + count_in_step(program, Op::sqrt) +
              count_in_step(program, Op::divide) ==
          0);
    const RunResult before = run(lowered, request);
    const RunResult after = run(program, request);
    for (std::size_t i = 0; i < scales.size(); ++i) {
      INFO(scales[i], " to the power ", power);
      CHECK(status_of(after, i) == status_of(before, i));
      CHECK(is_near(at(after, "y", i), at(before, "y", i), 4));
    }
  }
}

TEST_CASE("ints find the largest size, and what is not finite, as reals do") {
  const SampleProgram lowered = with_slope("max(abs(x), abs(s), 1)");
  const SampleProgram program = for_gpu(lowered);
  CHECK(count_in_step(program, Op::fma) < count_in_step(lowered, Op::fma));
  const std::vector<double> all(awkward.begin(), awkward.end());
  const SampleProgram sizes = for_gpu(lower("kernel k { param x; param s; output y = max(abs(x), abs(s)) }"));
  const SampleProgram doubling = for_gpu(with_slope("2 * x"));
  for (const double x : all) {
    Request request;
    request.shared("x", x).each("s", all);
    const RunResult largest = run(sizes, request);
    for (std::size_t i = 0; i < all.size(); ++i)
      CHECK(is_near(at(largest, "y", i),
                    std::isunordered(x, all[i]) ? nan : std::max(std::abs(x), std::abs(all[i])), 0));
    CHECK(status_of(run(doubling, request)) == (std::isfinite(2 * x) ? "ok" : "non_finite"));
  }
}

TEST_CASE("a root is left alone where a comparison sees it, or the divisor has other factors") {
  for (const char* slope : {"if x / sqrt(s) == 1 then x else s", "acos(x / sqrt(s))", "1 / (x * sqrt(s))"}) {
    INFO(std::string(slope));
    CHECK(count_in_step(for_gpu(with_slope(slope)), Op::rsqrt) == 0);
  }
  // The rate of a switch may use rsqrt, but each value that goes with a rate keeps its root.
  for (const char* slope : {"if x / sqrt(s) > 1 then x else s", "floor(x / sqrt(s))"}) {
    INFO(std::string(slope));
    const SampleProgram program = for_gpu(with_slope(slope));
    CHECK(count_in_step(program, Op::sqrt) > 0);
    CHECK(count_in_step(program, Op::sqrt) >= count_in_step(program, Op::rsqrt));
  }
}

TEST_CASE("rsqrt keeps values, and overflows only where the division does") {
  std::vector<double> x;
  std::vector<double> s;
  for (const double dividend : awkward) {
    for (const double radicand : awkward) {
      x.push_back(dividend);
      s.push_back(radicand);
    }
  }
  Request request;
  request.each("x", x).each("s", s);
  const std::array<std::pair<std::string_view, int>, 4> divisors = {
      {{"sqrt(s)", 1}, {"(sqrt(s) * sqrt(s))", 2}, {"(s * sqrt(s))", 3}, {"(s * s * sqrt(s))", 5}}};
  for (const auto& [divisor, exponent] : divisors) {
    const SampleProgram lowered = with_slope(fmt::format("x / {}", divisor));
    const RunResult before = run(lowered, request);
    const RunResult after = run(for_gpu(lowered), request);
    for (std::size_t i = 0; i < x.size(); ++i) {
      INFO(fmt::format("{} / {} at s = {}", x[i], divisor, s[i]));
      if (status_of(after, i) != "ok") {
        CHECK(status_of(before, i) == status_of(after, i));
        continue;
      }
      // The division loses digits where its divisor is not a normal number, and the products do not.
      const long double exact = x[i] / std::pow(std::sqrt(static_cast<long double>(s[i])), exponent);
      const double got = at(after, "y", i);
      CHECK((is_near(got, static_cast<double>(exact), 8) || std::fpclassify(x[i]) == FP_SUBNORMAL));
    }
  }
}

TEST_CASE("a max-norm divides once, outside a slow path") {
  const SampleProgram kepler = for_gpu(lower(read_whole(KERNELC_SOURCE_DIR "/examples/kepler.dsl")));
  CHECK(count_in_step(kepler, Op::divide) == 1);
  CHECK(count_in_step(kepler, Op::rare_divide) == 6);
  CHECK(count_in_step(kepler, Op::sqrt) == 0);
  CHECK(count_in_step(kepler, Op::maths) == 0);

  const std::string standard =
      "model m { state y[4]; y' = -y; solve { t1 = 1; method = dopri5; atol = 1e-9; norm = max_norm } }";
  CHECK(count_in_step(for_gpu(lower(standard)), Op::divide) == 1);
  CHECK(count_in_step(for_gpu(lower(standard, {.precision = Precision::f32})), Op::rare_divide) == 0);
}

TEST_CASE("the largest quotient is kept for any operands") {
  const SampleProgram lowered = lower(R"(model m {
    param a[3]; param b[3]; state y = 0; y' = 0
    output plain = max(a / b)
    output sizes = max(abs(b / a))
    output mixed = max([max(abs(if a[i] == 0 then 0 else a[i] / b[2 - i]), -1) for i in 0..3])
    solve { t1 = 0; dt = 1 } })");
  constexpr std::int64_t samples = 6000;
  std::mt19937_64 random(1);
  const auto draw = [&] {
    std::vector<double> values(3 * samples);
    for (double& value : values) {
      const int scale = random() % 4 == 0 ? static_cast<int>(random() % 1200) - 600 : 0;
      value = random() % 6 == 0 ? awkward.at(random() % awkward.size())
                                : std::ldexp(std::uniform_real_distribution(-0.2, 2.0)(random), scale);
    }
    return values;
  };
  Request request;
  request.array("a", {samples, 3}, draw());
  request.array("b", {samples, 3}, draw());
  const SampleProgram optimised = for_gpu(lowered);
  int rare_divisions = 0;
  optimised.function.walk(optimised.function.body, [&](ir::Value value) {
    rare_divisions += optimised.function[value].op == Op::rare_divide ? 1 : 0;
  });
  REQUIRE(rare_divisions >= 6);

  const RunResult before = run(lowered, request);
  const RunResult after = run(optimised, request);
  for (const char* name : {"plain", "sizes", "mixed"}) {
    for (std::size_t i = 0; i < samples; ++i)
      REQUIRE_MESSAGE(is_near(at(after, name, i), at(before, name, i), 2), std::string(name), " of sample ",
                      i);
  }
}

TEST_CASE("the GPU's passes leave the values of random functions as they are") {
  const std::vector<double> a(awkward.begin(), awkward.end());
  Request request;
  request.each("a", a).shared("b", 0.75).shared("k", 2);
  for (std::uint64_t seed = 0; seed < 24; ++seed) {
    const SampleProgram lowered = lower(generate_program(seed).source +
                                        "model m { param a; param b; param k: int; state y; y' = 0; output o "
                                        "= f(a, b, k); solve { t1 = 0; dt = 1 } }");
    const RunResult before = run(lowered, request);
    const RunResult after = run(for_gpu(lowered), request);
    for (std::size_t i = 0; i < a.size(); ++i) {
      INFO("seed ", seed, ", sample ", i);
      REQUIRE(status_of(after, i) == status_of(before, i));
      REQUIRE(is_near(at(after, "o", i), at(before, "o", i), 0));
    }
  }
}

TEST_CASE("the GPU's passes move an orbit only by rounding") {
  const SampleProgram lowered = lower(read_whole(KERNELC_SOURCE_DIR "/examples/kepler.dsl"));
  Request request;
  request.count(4).shared("t1", 6);
  const RunResult before = run(lowered, request);
  const RunResult after = run(for_gpu(lowered), request);
  for (std::size_t i = 0; i < 12; ++i) CHECK(std::abs(at(after, "r", i) - at(before, "r", i)) < 1e-11);
}

}  // namespace kernelc::testing
