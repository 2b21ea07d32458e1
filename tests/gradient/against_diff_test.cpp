// Reverse mode against forward mode, on random programs.

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <numeric>

#include "tests/compiler/program_generator.hpp"
#include "tests/compiler/random_runs.hpp"
#include "tests/gradient/model_generator.hpp"
#include "tests/gradient/vjp_cases.hpp"

namespace kernelc::testing {
namespace {

Reals drawn(std::mt19937_64& random, std::size_t count, double least, double most) {
  Reals values(count);
  for (double& value : values)
    value = std::lerp(least, most, static_cast<double>(random() % 100'003) / 100'003);
  return values;
}

/// `diff` is by params only, so there the arrays move with `e`, along two more.
std::string with_diffs(std::string source) {
  const std::string arrays = "array line[length]; array picks[length]: int; array grid[rows, columns]\n";
  source.replace(source.find(arrays), arrays.size(),
                 "array line_0[length]; array picks[length]: int; array grid_0[rows, columns]\n"
                 "array line_1[length]; array grid_1[rows, columns]; param e = 0\n"
                 "let line = line_0 + e * line_1; let grid = grid_0 + e * grid_1\n");
  return source.insert(
      source.rfind('}'),
      "let both = total + early / 2\noutput by = [diff(both, a), diff(both, b), diff(both, e)]\n");
}

double dot(const Array& gradient, const Reals& direction) {
  return std::inner_product(direction.begin(), direction.end(), gradient.elements<double>().begin(), 0.0);
}

}  // namespace

TEST_CASE("the gradients of random kernels are those of diff, in each mode") {
  int compared = 0;
  for (std::uint64_t seed = 0; seed < seeds(3); ++seed) {
    const std::string source = generate_kernel(seed).source;
    const CompileOptions options{.isa = isas_here()[seed % isas_here().size()]};
    INFO("seed ", seed, "\n", source);
    std::mt19937_64 random(seed);
    const std::size_t length = 1 + random() % 20;
    const Reals line = drawn(random, length, -4, 4);
    const Reals grid = drawn(random, 12, -4, 4);
    const Reals line_way = drawn(random, length, -1, 1);
    const Reals grid_way = drawn(random, 12, -1, 1);
    Request request;
    request.each("a", drawn(random, samples, -4, 4)).each("b", drawn(random, samples, -4, 4));
    Reals k(samples);
    Reals picks(length);
    for (double& value : k) value = static_cast<double>(random() % 13) - 3;
    for (double& value : picks) value = static_cast<double>(random() % length);
    request.each("k", k).each("picks", picks);

    Request moving;
    moving.inputs = request.inputs;
    moving.each("line_0", line)
        .each("line_1", line_way)
        .array("grid_0", {3, 4}, grid)
        .array("grid_1", {3, 4}, grid_way);
    const RunResult forward = interpret(lower(with_diffs(source)), moving, options.isa);
    // Where terms this large cancel, the two orders of summing have nothing in common.
    const auto size_at = [&](std::size_t i) {
      return 1 + std::abs(at(forward, "total", i)) + std::abs(at(forward, "by", 3 * i)) +
             std::abs(at(forward, "by", 3 * i + 1)) + std::abs(at(forward, "by", 3 * i + 2));
    };
    Reals weights(samples);
    Reals halves(samples);
    for (std::size_t i = 0; i < samples; ++i)
      halves[i] = (weights[i] = size_at(i) < 1e9 ? 1 / size_at(i) : 0) / 2;

    const Model model = compile(source, options);
    Request cotangents;
    cotangents.each("total", weights).each("early", halves);
    request.each("line", line).array("grid", {3, 4}, grid);
    const RunResult reverse = vjp(model, request, cotangents, {"a", "b", "line", "grid"});
    double by_arrays = 0;
    for (std::size_t i = 0; i < samples; ++i) {
      INFO("sample ", i);
      const auto expected = [&](std::size_t which) {
        return weights[i] == 0 ? 0 : weights[i] * at(forward, "by", 3 * i + which);
      };
      REQUIRE(at(reverse, "status", i) == at(forward, "status", i));
      REQUIRE(at(reverse, "a", i) == doctest::Approx(expected(0)).epsilon(1e-9));
      REQUIRE(at(reverse, "b", i) == doctest::Approx(expected(1)).epsilon(1e-9));
      by_arrays += expected(2);
      compared += weights[i] != 0 ? 1 : 0;
    }
    REQUIRE(dot(reverse["line"], line_way) + dot(reverse["grid"], grid_way) ==
            doctest::Approx(by_arrays).epsilon(1e-8));
    for (const Mode mode : all_modes) {
      request.mode = mode;
      const RunResult again = vjp(model, request, cotangents, {"a", "b", "line", "grid"});
      for (const auto& [name, values] : reverse.results)
        REQUIRE(std::ranges::equal(values.bytes(), again[name].bytes()));
    }
  }
  CHECK(compared > samples);
}

TEST_CASE("the gradients of random models are those of diff") {
  for (std::uint64_t seed = 0; seed < seeds(5); ++seed) {
    const auto [body, keys] = generate_model(seed);
    INFO("seed ", seed, "\n", body, keys);
    const auto source = [&](std::string_view more) {
      return fmt::format("model m {{\n{}{}\nsolve {{ {} }}\n}}", body, more, keys);
    };
    constexpr std::size_t count = 5;
    std::mt19937_64 random(seed);
    Request request;
    for (const char* name : {"a", "b", "c"}) request.each(name, drawn(random, count, 0.7, 1.3));
    const RunResult forward =
        compile(
            source(
                "output by_a = diff(score, a); output by_b = diff(score, b); output by_c = diff(score, c)"))
            .run(request);
    REQUIRE(forward.failed_samples() == 0);
    const Model model = compile(source(ballast));
    for (const RunResult& run : {gradient_of("score", model, request, {"a", "b", "c", "ballast"}),
                                 gradient_of("score", model, request, {"a", "b", "c"})}) {
      for (const std::string name : {"a", "b", "c"}) {
        const std::span expected = forward["by_" + name].elements<double>();
        check_close(run, name, {expected.begin(), expected.end()}, 1e-6);
      }
    }
  }
}

}  // namespace kernelc::testing
