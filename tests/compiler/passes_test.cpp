#include <doctest/doctest.h>
#include <fmt/format.h>

#include <cmath>
#include <numbers>

#include "compiler/ir/phases.hpp"
#include "compiler/pipeline.hpp"
#include "tests/support/models.hpp"
#include "tests/support/scratch_folder.hpp"

namespace kernelc::testing {
namespace {

using ir::Op;

ir::Function optimised(std::string_view body, std::string_view keys = "method = euler; dt = 1",
                       Isa isa = Isa::avx2) {
  return optimise_for_cpu(lower(fmt::format("model m {{ {}\nsolve {{ t1 = 1; {} }} }}", body, keys)).function,
                          isa);
}

int count_in_step(const ir::Function& function, Op op) {
  int count = 0;
  function.walk(function.control(ir::Phases(function).steps).body,
                [&](ir::Value value) { count += function[value].op == op ? 1 : 0; });
  return count;
}

}  // namespace

TEST_CASE("what depends on inputs alone leaves the step") {
  CHECK(count_in_step(optimised("param k; state y; y' = if y > 0 then exp(k) * y else sin(k)"), Op::maths) ==
        0);
}

TEST_CASE("a division by an input becomes a product, unless its rounding could be seen") {
  CHECK(count_in_step(optimised("param volume; state y; y' = -y / volume"), Op::divide) == 0);
  CHECK(count_in_step(optimised("param volume; state y; y' = sqrt(t - y / volume)"), Op::divide) == 1);
  CHECK(count_in_step(optimised("param capacity; state y; y' = y * (1 - y / capacity)"), Op::divide) == 1);
}

TEST_CASE("a smooth model that saves nothing and gives `atol` has no rare work, whatever its method") {
  for (const std::string method : {"dopri5", "dop853", "rodas4"}) {
    const ir::Function function =
        lower(fmt::format("model m {{ state y; y' = -y; solve {{ t1 = 1; atol = 1e-9; method = {} }} }}",
                          method))
            .function;
    CHECK(count_in_step(function, Op::rarely) + count_in_step(function, Op::loop) == 0);
  }
}

TEST_CASE("a controller falls back on the library's power only if it has not clamped the base") {
  CHECK(count_in_step(optimised("state y; y' = -y", "method = dopri5"), Op::rare_pow) == 0);
  const std::string source = R"(fn plain(err, prev_err, accepted, order) = 0.9 * err^-0.2
      model m { state y; y' = -y; solve { t1 = 1; controller = plain } })";
  CHECK(count_in_step(optimise_for_cpu(lower(source).function, Isa::avx2), Op::rare_pow) == 1);
}

TEST_CASE("a power of a norm takes one square root and no library call") {
  const ir::Function function = optimised("state r[3]; r' = r * (norm(r)^-3 + norm(r)^2 + sum(r^2)^1.5)");
  CHECK(count_in_step(function, Op::sqrt) == 1);
  CHECK(count_in_step(function, Op::maths) == 0);
}

TEST_CASE("products are fused into slopes, but not into what a comparison or a square root sees") {
  const auto fused = [](std::string_view slope) {
    return count_in_step(optimised(fmt::format("param k; state y; y' = {}", slope)), Op::fma);
  };
  const int plain = fused("y");
  CHECK(fused("k * y - t") == plain + 1);
  CHECK(fused("sqrt(y * y + t * t)") == plain + 1);
  CHECK(fused("sqrt(k * y - t)") == plain);
  CHECK(fused("tanh(k * y - t)") == plain);
  CHECK(fused("1 / (k * y - t)") == plain);
  // Locating a switch has fused products of its own, and so has a rate that is a sum.
  CHECK(fused("1; state z; z' = if k * y - 3 > 0 then y else t") ==
        fused("1; state z; z' = if y - 3 > 0 then y else t"));
}

TEST_CASE("the stages of a velocity are formed only if a force needs them") {
  const auto work = [](std::string_view force) {
    const ir::Function function =
        optimised(fmt::format("state x; state v; x' = v; v' = {}", force), "method = rkf78");
    return count_in_step(function, Op::fma) + count_in_step(function, Op::multiply);
  };
  CHECK(work("sin(x)") < 0.9 * work("sin(x + v)"));
}

TEST_CASE("a stage's sum takes one operation for each weight, and none for the step") {
  const auto work = [](int states) {
    const ir::Function function =
        optimised(fmt::format("state y[{}]; y' = sin(y)", states), "method = rk4; dt = 1");
    return count_in_step(function, Op::fma) + count_in_step(function, Op::multiply);
  };
  constexpr int weights = 3 + 4;
  constexpr int probe_for_overflow = 1;
  CHECK(work(5) - work(4) == weights + probe_for_overflow);
}

TEST_CASE("a short loop whose ends follow from an outer index is unrolled") {
  const auto loops = [](int n) {
    return count_in_step(optimised(fmt::format(
                             "state x[{0}]; for i in 0..{0} {{ x[i]' = sum(x[j] for j in i + 1..{0}) }}", n)),
                         Op::loop);
  };
  CHECK(loops(7) == 0);
  CHECK(loops(30) > 0);
  const Model pairs = compile(
      "kernel k { param x = 1; var n = 0; for i in 0..7 { for j in i + 1..7 { n += x * (j - i) } }; output y "
      "= n }");
  CHECK(at(pairs.run({}), "y") == 6 * 7 * 8 / 6);
}

TEST_CASE("quotients by a power of one root share a division, which AVX-512 does without") {
  const std::string body = "state r[3]; r' = -r / norm(r)^3";
  CHECK(count_in_step(optimised(body), Op::divide) == 1);
  const ir::Function wide = optimised(body, "method = euler; dt = 1", Isa::avx512);
  CHECK(count_in_step(wide, Op::divide) + count_in_step(wide, Op::sqrt) == 0);
  CHECK(count_in_step(optimised("state r[3]; r' = floor(r / norm(r)^3)"), Op::divide) >= 3);
}

TEST_CASE("such quotients are right to a few ulps at every scale, and fail where a division would") {
  std::vector<double> scales = {0, std::numeric_limits<double>::infinity()};
  for (int i = -300; i <= 300; ++i)
    scales.push_back(std::ldexp(1 + std::fmod(std::abs(i) * std::numbers::phi, 1), i));
  for (const Isa isa : isas_here()) {
    // One step of 1 from 0 gives the slope.
    const RunResult run =
        compile(R"(model m { state s; state y[2]; s' = 0; y' = [3, -4] * s / norm([3, -4] * s)^3
                                     solve { method = euler; dt = 1; t1 = 1 } })",
                {.isa = isa})
            .run(Request().each("s", scales));
    CHECK(status_of(run, 0) == "non_finite");
    CHECK(status_of(run, 1) == "non_finite");
    for (std::size_t i = 2; i < scales.size(); ++i) {
      const long double exact = -4 / (125.0L * scales[i] * scales[i]);
      REQUIRE(std::abs(at(run, "y", 2 * i + 1) / exact - 1) < 8 * std::numeric_limits<double>::epsilon());
    }
  }
}

TEST_CASE("a value that nested branches change is blended once") {
  const auto blends = [](int depth) {
    std::string change = "x = exp(x)";
    for (int i = 0; i < depth; ++i) change = fmt::format("if sin(x + {}) > 0 {{ {} }}", i, change);
    const std::string kernel = fmt::format(
        "kernel k {{ var x = uniform(0, 1); while x < 9 {{ {}; x += 1 }}; output y = x }}", change);
    const ir::Function function = optimise_for_cpu(lower(kernel).function, Isa::avx2);
    int count = 0;
    function.walk(function.body, [&](ir::Value value) {
      count += function[value].op == Op::select && is_real(function[value].type) ? 1 : 0;
    });
    return count;
  };
  CHECK(blends(4) == blends(1));
}

TEST_CASE("the code for a large state does not grow with it, and needs no index checks") {
  const auto chain = [](int n) {
    return optimised(fmt::format("state x[{0}]; x[0]' = 0; for i in 1..{0} {{ x[i]' = x[i - 1] - x[i] }}", n),
                     "method = dopri5");
  };
  CHECK(chain(100'000).nodes.size() <= chain(100).nodes.size() + 10);
  CHECK(count_in_step(chain(100), Op::bit_xor) == 0);
}

TEST_CASE("the passes move a solution only by rounding") {
  SampleProgram program = lower(read_whole(KERNELC_SOURCE_DIR "/examples/kepler.dsl"));
  Request request;
  request.count(4).shared("t1", 6).shared("dt", 0.01);
  const RunResult before = interpret(program, request, best_isa());
  program.function = optimise_for_cpu(program.function, best_isa());
  const RunResult after = interpret(program, request, best_isa());
  for (std::size_t i = 0; i < 12; ++i) CHECK(std::abs(at(after, "r", i) - at(before, "r", i)) < 1e-11);
}

}  // namespace kernelc::testing
