#include <doctest/doctest.h>
#include <fmt/format.h>

#include <cmath>

#include "compiler/ir/phases.hpp"
#include "compiler/pipeline.hpp"
#include "tests/support/models.hpp"
#include "tests/support/scratch_folder.hpp"

namespace kernelc::testing {
namespace {

using ir::Op;

ir::Function optimised(std::string_view body, std::string_view keys = "method = euler; dt = 1") {
  return optimise_for_cpu(lower(fmt::format("model m {{ {}\nsolve {{ t1 = 1; {} }} }}", body, keys)).function,
                          Isa::avx2);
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
  // Locating a switch has fused products of its own.
  CHECK(fused("if k * y - t > 0 then y else t") == fused("if y - t > 0 then y else t"));
}

TEST_CASE("the stages of a velocity are formed only if a force needs them") {
  const auto work = [](std::string_view force) {
    const ir::Function function =
        optimised(fmt::format("state x; state v; x' = v; v' = {}", force), "method = rkf78");
    return count_in_step(function, Op::fma) + count_in_step(function, Op::multiply);
  };
  CHECK(work("sin(x)") < 0.9 * work("sin(x + v)"));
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
