// The code for a large model does not grow with its reactions, its cells, its stages or its derivatives.

#include "tests/support/large_models.hpp"

#include <doctest/doctest.h>

#include <numbers>

#include "compiler/host/module_source.hpp"
#include "compiler/ir/phases.hpp"
#include "compiler/pipeline.hpp"
#include "runtime/replay/replay.hpp"
#include "tests/solver/solving.hpp"
#include "tests/support/long_check.hpp"

namespace kernelc::testing {
namespace {

SampleProgram lowered(std::string_view body, std::string_view keys, const CompileOptions& options = {}) {
  return lower(fmt::format("model m {{\n{}\nsolve {{ t1 = 1; {} }}\n}}", body, keys), options);
}

RunResult interpreted(std::string_view body, std::string_view keys, const CompileOptions& options = {}) {
  return interpret(lowered(body, keys, options), {}, options.isa);
}

int count_in_step(std::string_view body, std::string_view keys, std::optional<ir::Op> op = {}) {
  const ir::Function function = optimise_for_cpu(lowered(body, keys).function, Isa::avx2);
  int count = 0;
  function.walk(function.control(ir::Phases(function).steps).body,
                [&](ir::Value value) { count += !op || function[value].op == op ? 1 : 0; });
  return count;
}

/// Its ends are held at 0, and it starts from its slowest mode.
std::string rod(int cells) {
  return fmt::format(R"(
    const n = {}
    state u[n] = [sin(pi * (i + 1) / (n + 1)) for i in 0..n]
    u[0]' = 1000 * (u[1] - 2 * u[0])
    for i in 1..n - 1 {{ u[i]' = 1000 * (u[i - 1] - 2 * u[i] + u[i + 1]) }}
    u[n - 1]' = 1000 * (u[n - 2] - 2 * u[n - 1]))",
                     cells);
}

/// No two of its equations have one form. Each is `x' = -x`, times a factor that is 1.
std::string unlike_equations(int count) {
  std::string text;
  for (int i = 0; i < count; ++i) text += fmt::format("state x{0} = {0} + 1\n", i);
  for (int i = 0; i < count; ++i) {
    std::string factor = fmt::format("exp(0 * x{})", (i + 1) % count);
    for (int bits = i + count; bits > 1; bits /= 2)
      factor = fmt::format(fmt::runtime(bits % 2 == 0 ? "({} + 0 * x{})" : "({} - 0 * x{})"), factor, i);
    text += fmt::format("x{0}' = -x{0} * {1}\n", i, factor);
  }
  return text;
}

/// Each species turns into every other, at a rate `w` that is the product's own.
std::string exchange(int species) {
  std::string text;
  std::vector<std::string> sums(species);
  for (int from = 0; from < species; ++from) {
    text += fmt::format("param w{0} = {0}.5; state x{0} = {1}\n", from, 1 + from % 3);
    for (int to = 0; to < species; ++to) {
      if (to == from) continue;
      sums[from] += fmt::format(" - w{} * x{}", to, from);
      sums[to] += fmt::format(" + w{} * x{}", to, from);
    }
  }
  for (int i = 0; i < species; ++i) text += fmt::format("x{}' = (0{}) / cell\n", i, sums[i]);
  return "param cell = 1\n" + text;
}

TEST_CASE("a step is no longer for ten times the reactions, the cells or the derivatives") {
  for (const std::string_view keys : {"method = dopri5", "method = rodas4"})
    CHECK(count_in_step(Network{600}.body(), keys) < count_in_step(Network{60}.body(), keys) * 5 / 4);
  CHECK(count_in_step(rod(700), "method = rodas4") < count_in_step(rod(70), "method = rodas4") * 5 / 4);
  CHECK(count_in_step(decays_with_derivatives(250), "") == count_in_step(decays_with_derivatives(40), ""));
}

TEST_CASE("net rates, as written or of reactions that undo each other, share their loops") {
  const auto ring = [](int size, bool is_net) {
    std::string body;
    for (int i = 0; i < size; ++i) body += fmt::format("state x{} = {}\n", i, i);
    for (int i = 0; i < size; ++i) {
      for (int step = 1; step <= 2 + i % 7; ++step) {
        body += fmt::format(
            fmt::runtime(is_net ? "reaction x{0} -> x{1}: 1.5 * x{0} - x{1}^2\n"
                                : "reaction x{0} -> x{1}: 1.5 * x{0}; reaction x{1} -> x{0}: x{1}^2\n"),
            i, (i + step) % size);
      }
    }
    return body;
  };
  const int in_small = count_in_step(ring(70, true), "method = dopri5");
  for (const bool is_net : {true, false})
    CHECK(count_in_step(ring(280, is_net), "method = dopri5") <= in_small);
}

TEST_CASE("equations that share no loop are not copied for each stage") {
  constexpr int size = 34;
  const std::string body = unlike_equations(size);
  // The first and the last stage have copies of their own.
  CHECK(count_in_step(body, "method = dop853; dt = 0.5", ir::Op::maths) <= 3 * size);
  for (const std::string_view method : {"dop853", "rodas4"}) {
    const RunResult run = interpreted(body, fmt::format("method = {}", method));
    CHECK(relative_error(at(run, "x20"), 21 * std::exp(-1.0)) < 2e-6);
  }
}

TEST_CASE("a network in loops has the right events, saved values and derivatives") {
  const Network network{60};
  const std::string body = network.body() + R"(
    var half; when a3 < 0.5 { half = t }
    output path = s2 at [0.3, 0.9]
    output by_k = diff(s0, k))";
  for (const std::string_view keys : {"t1 = 2; method = dopri5", "t1 = 2; method = rodas4"}) {
    const RunResult run = model_of(body, keys).run(Request().each("k", {0.8, 3}));
    for (const auto& [sample, k] : {std::pair{0, 0.8}, {1, 3.0}}) {
      CHECK(relative_error(at(run, "half", sample), 1 / (k * Network::rate(3))) < 1e-5);
      CHECK(relative_error(at(run, "a59", sample), Network::amount(59, k, 2)) < 1e-5);
      CHECK(relative_error(at(run, "s6", sample), network.in_sink(6, k, 2)) < 1e-5);
      CHECK(relative_error(at(run, "path", std::size_t{2} * sample), network.in_sink(2, k, 0.3)) < 1e-5);
      CHECK(relative_error(at(run, "by_k", sample), network.sink_by_k(0, k, 2)) < 1e-5);
    }
  }
  const RunResult single =
      interpreted(network.body(), "method = rodas4; rtol = 1e-4", {.precision = Precision::f32});
  CHECK(relative_error(at(single, "s0"), network.in_sink(0, 1, 1)) < 1e-3);
}

TEST_CASE("a stiff rod in a loop has an exact Jacobian, and the right slopes") {
  constexpr int cells = 70;
  const double angle = std::numbers::pi / (cells + 1);
  const double rate = 2000 * (1 - std::cos(angle));
  const RunResult run = interpreted(rod(cells) + "\noutput slope = u[30]'", "method = rodas4");
  CHECK(relative_error(at(run, "u", 30), std::sin(31 * angle) * std::exp(-rate)) < 1e-5);
  CHECK(relative_error(at(run, "slope"), -rate * std::sin(31 * angle) * std::exp(-rate)) < 1e-5);
  // An explicit method needs over 1,000.
  CHECK(at(run, "accepted") < 40);
}

TEST_CASE("a dense network has loops for its inputs and results, and the same bits in every mode") {
  constexpr int species = 45;
  const std::string source =
      fmt::format("model m {{\n{}solve {{ t1 = 1; method = rodas5p }}\n}}", exchange(species));
  const CompileOptions options{.variant = {.saves_at_times = true}};
  SampleProgram program = lower(source, options);
  program.function = optimise_for_cpu(program.function, best_isa());
  const std::string code = host::module_source(program, best_isa(), Tuning::general);
  CHECK(code.find("launch.inputs[20]") == std::string::npos);
  CHECK(code.find(fmt::format("launch.results[{}]", program.description.results.size() - 20)) ==
        std::string::npos);

  const std::vector<double> given = {7.5, 900, 0.01};
  Request request;
  request.each("w7", given).shared("x3", 5).array("solve.times", {2}, {0.001, 1});
  const RunResult expected = interpret(program, request, best_isa());
  for (std::size_t sample = 0; sample < given.size(); ++sample) {
    const double all_rates = species * species / 2.0 - 7.5 + given[sample];
    const double total = 2 * species + 4;
    for (int i = 0; i < species; ++i) {
      const double settled = total * (i == 7 ? given[sample] : i + 0.5) / all_rates;
      const double early = settled + ((i == 3 ? 5 : 1 + i % 3) - settled) * std::exp(-all_rates * 0.001);
      CHECK(relative_error(at(expected, fmt::format("x{}", i), 2 * sample), early) < 1e-5);
      CHECK(relative_error(at(expected, fmt::format("x{}", i), 2 * sample + 1), settled) < 1e-5);
    }
    // An explicit method needs over 300.
    CHECK(at(expected, "accepted", sample) < 80);
  }
  const Model model = compile(source, options);
  for (const Mode mode : all_modes) {
    request.mode = mode;
    CHECK(difference(model.run(request), expected) == "");
  }
}

TEST_CASE("a stiff rod may have as many cells as the limit" * doctest::skip(!is_long_check())) {
  constexpr int cells = 20'000;
  const double angle = std::numbers::pi / (cells + 1);
  const RunResult run = model_of(rod(cells), "t1 = 1e5; method = rodas5p").run({});
  CHECK(relative_error(at(run, "u", 9000), std::sin(9001 * angle) * std::exp(-2e8 * (1 - std::cos(angle)))) <
        1e-5);
}

TEST_CASE("an element that is chosen at run time makes only its own row of the Jacobian dense") {
  constexpr int cells = 1050;
  const double angle = std::numbers::pi / (cells + 1);
  const double rate = 2000 * (1 - std::cos(angle));
  const double decay = (1 - std::exp(-rate)) / rate;
  const RunResult run = interpreted(rod(cells) + R"(
    param probe: int = 500
    state seen; seen' = u[probe] + sum(u[j + 1] for j in -1..70))",
                                    "method = rodas4");
  double expected = std::sin(501 * angle);
  for (int i = 1; i <= 71; ++i) expected += std::sin(i * angle);
  CHECK(relative_error(at(run, "seen"), expected * decay) < 1e-6);
}

TEST_CASE("a loop over the directions follows branches and events") {
  constexpr int size = 33;
  const std::string decays = decays_with_derivatives(size);
  const RunResult run = interpreted(decays + R"(
    var half; when x[2] < 0.5 { half = t; x[3] *= 2 }
    output half_by_k = diff(half, k))",
                                    "");
  for (int i = 0; i < size; ++i) {
    const double k = 1 + static_cast<double>(i) / size;
    CHECK(relative_error(at(run, "by_k", i), (i == 3 ? -2 : -1) * std::exp(-k)) < 1e-5);
    CHECK(std::abs(at(run, "half_by_k", i) - (i == 2 ? -std::numbers::ln2 / (k * k) : 0)) < 1e-5);
  }
}

TEST_CASE("a failure in a loop over reactions is traced to its own equation") {
  std::string body;
  for (int i = 0; i < 100; ++i)
    body += fmt::format("state x{0} = {1}; x{0}' = -{0}.5 * sqrt(x{0})\n", i, i == 57 ? -1 : 1);
  const Model model = model_of(body, "t1 = 0.001; method = dopri5");
  const RunResult run = model.run({});
  CHECK(explain(model, {}, static_cast<Status>(at(run, "status"))).find("`sqrt(x57)`") != std::string::npos);
}

TEST_CASE("a Jacobian in loops may be empty, or lie on the diagonal") {
  CHECK(relative_error(at(interpreted("state x[40]; x' = cos(t)", "method = rodas4"), "x", 39), std::sin(1)) <
        1e-5);
  CHECK(relative_error(at(interpreted("state x[40] = 1; x' = -x", "method = rodas4"), "x", 39),
                       std::exp(-1)) < 1e-5);
}

TEST_CASE("only a program with few inputs and results inlines the ways to them") {
  const auto inlines = [](int count) {
    std::string text;
    for (int i = 0; i < count; ++i) text += fmt::format("param p{0} = {0}; output y{0} = p{0} * 2\n", i);
    SampleProgram program = lower("kernel k {\n" + text + "}");
    program.function = optimise_for_cpu(program.function, Isa::avx2);
    return host::module_source(program, Isa::avx2, Tuning::general).find("#define ACCESS INLINE") !=
           std::string::npos;
  };
  CHECK(inlines(10));
  CHECK_FALSE(inlines(100));
}

}  // namespace
}  // namespace kernelc::testing
