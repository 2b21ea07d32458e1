#include <doctest/doctest.h>

#include <cmath>
#include <limits>
#include <regex>

#include "compiler/compilation.hpp"
#include "runtime/replay/replay.hpp"
#include "tests/support/models.hpp"
#include "tests/support/scoped_variable.hpp"

namespace kernelc::testing {
namespace {

constexpr double no_number = std::numeric_limits<double>::quiet_NaN();

/// "STATUS: reason"
std::string reason(const Model& model, const RunRequest& request) {
  const RunResult run = model.run(request);
  const std::string text = explain(model, request, static_cast<Status>(at(run, "status")));
  CHECK(text.find('\n') == std::string::npos);
  return status_of(run) + ": " + text;
}

/// In the pattern, `...` stands for any text, and `#` for a number, which this gives.
std::vector<double> check_reason(const Model& model, const RunRequest& request, const std::string& pattern) {
  std::string expression = std::regex_replace(pattern, std::regex(R"([\^$\\.*+?()[\]{}|])"), R"(\$&)");
  expression = std::regex_replace(expression, std::regex(R"(\\\.\\\.\\\.)"), ".*");
  expression = std::regex_replace(expression, std::regex("#"), "(-?[0-9][-+.e0-9]*)");
  const std::string text = reason(model, request);
  std::smatch match;
  REQUIRE_MESSAGE(std::regex_match(text, match, std::regex(expression)), text, "\n  is not  ", pattern);
  std::vector<double> numbers;
  for (std::size_t i = 1; i < match.size(); ++i) numbers.push_back(std::stod(match[i]));
  return numbers;
}

// With its defaults, nothing fails.
constexpr const char* smooth_source = R"(fn root(u) = sqrt(u)
model smooth {
  param drain = 0; param feed = 0; param seep = 0; param size = 1; param pull = 0
  param k = log(size)
  state A = 1; state B = 0; state x = 1 / size; state c[2] = [2, 1]; state s = 0
  A' = -drain
  B' = A^1.5
  x' = feed * x^2 + 0 * k
  let level = c[1] - 0.5
  c' = [-seep, -seep + 0 * root(level)]
  s' = -pull * (s - 1)
  output depth = acos(size)
  solve { t1 = 2; method = dopri5 }
})";

const Model& smooth() {
  static const Model model = compile(smooth_source);
  return model;
}

TEST_CASE("a NaN is traced to the operation that made it") {
  const std::vector<double> values =
      check_reason(smooth(), Request().shared("drain", 1),
                   "step_too_small: <text>:7: `A^1.5` is NaN, with A = #, at t = 1");
  CHECK(values[0] < 0);
  CHECK(values[0] > -1e-14);
  check_reason(smooth(), Request().shared("seep", 1),
               "step_too_small: <text>:1: `sqrt(u)` is NaN, with u = #, in the call `root(level)` on line "
               "10, at t = 0.5");
  check_reason(smooth(), Request().shared("drain", 1).shared("dt", 0.4),
               "non_finite: <text>:7: `A^1.5` is NaN, with A = -0.12, in the step from t = 0.8 to 1.2");
  check_reason(smooth(), Request().shared("size", -1),
               "non_finite: <text>:4: `log(size)` is NaN, with size = -1, at t = 0");
  check_reason(smooth(), Request().shared("size", 0),
               "non_finite: <text>:5: `1 / size` is inf, with size = 0, at t = 0");
}

TEST_CASE("an input that is not finite is named") {
  check_reason(smooth(), Request().shared("feed", no_number),
               "non_finite: <text>:3: the input `feed` is NaN");
  check_reason(smooth(), Request().each("c", {1, no_number}),
               "non_finite: <text>:5: the input `c[1]` is NaN");
  check_reason(smooth(), Request().shared("t1", no_number),
               "non_finite: <text>:13: `t1` is NaN, but must be finite");
}

TEST_CASE("a blow-up names its state") {
  // x = 1 / (1 - 2 t)
  const std::vector<double> values =
      check_reason(smooth(), Request().shared("feed", 2),
                   "step_too_small: <text>:8: `x` blows up, with x = # and x' = #, at t = #");
  CHECK(values[0] > 1e12);
  CHECK(values[1] == doctest::Approx(2 * values[0] * values[0]).epsilon(1e-4));
  CHECK(values[2] == doctest::Approx(0.5).epsilon(1e-5));
}

TEST_CASE("a state that is only fast does not blow up") {
  check_reason(smooth(), Request().shared("pull", 1e18).shared("t0", 1),
               "step_too_small: <text>:11: even a step of #, ... in `s`, ...at t = 1");
}

TEST_CASE("max_steps says how far the sample got, and what held it") {
  // dopri5 is stable up to a step of 3.3 / pull.
  const std::vector<double> values =
      check_reason(smooth(), Request().shared("pull", 1e6).shared("max_steps", 300),
                   "max_steps: <text>:11: max_steps = 300 ran out at t = #, short of t1 = 2, with steps of "
                   "about #, held down by the error in `s`...");
  CHECK(values[0] == doctest::Approx(300 * 3.3e-6).scale(0).epsilon(0.3));
  CHECK(values[1] == doctest::Approx(3.3e-6).scale(0).epsilon(0.15));
  check_reason(
      smooth(), Request().shared("dt", 0.01).shared("max_steps", 10),
      "max_steps: ...ran out at t = 0.1, short of t1 = 2, with steps of about 0.01, which `dt` fixes");
  check_reason(smooth(), Request().shared("dt_max", 0.001).shared("max_steps", 100),
               "max_steps: ...held down by `dt_max`");
}

TEST_CASE("a long sample has the same reason with a compile helper and without") {
  Request request;
  request.shared("pull", 1e6).shared("max_steps", 20'000);
  const Model model = compile(smooth_source);
  const RunResult run = model.run(request);
  std::string interpreted;
  {
    const ScopedVariable helper("KERNELC_COMPILE_HELPER", "/nonexistent");
    interpreted = explain(model, request, Status::max_steps);
  }
  CHECK(interpreted.find("the error in `s`") != std::string::npos);
  CHECK(explain(smooth(), request, Status::max_steps) == interpreted);

  // Interpreting them all would take a minute.
  const std::vector<double> values =
      check_reason(smooth(), Request().shared("pull", 1e9),
                   "max_steps: <text>:11: max_steps = 1000000 ran out at t = #, ...");
  CHECK(values[0] ==
        doctest::Approx(at(smooth().run(Request().shared("pull", 1e9)), "t")).scale(0).epsilon(1e-5));
}

TEST_CASE("what progress throws ends a replay") {
  struct Stop {};
  Request request;
  request.shared("pull", 1e9);
  int calls = 0;
  request.progress = [&](std::int64_t, std::int64_t) {
    if (++calls == 2) throw Stop();
  };
  CHECK_THROWS_AS(std::ignore = explain(smooth(), request, Status::max_steps), Stop);
}

TEST_CASE("a key that is out of range is named") {
  check_reason(smooth(), Request().shared("rtol", -1),
               "invalid: <text>:2: `rtol` is -1, but must be 0 or more");
  check_reason(smooth(), Request().shared("dt", 0),
               "invalid: <text>:2: `dt` is 0, but must be a number other than 0");
  check_reason(smooth(), Request().shared("t0", 1).shared("dt", 1e-20),
               "step_too_small: <text>:2: dt = 1e-20 is too small to change t = 1 in f64");
}

TEST_CASE("a sample that did not fail, or ends otherwise the second time, is not given a cause") {
  check_reason(smooth(), {}, "ok: the sample did not fail: it reached t = 2");
  check_reason(smooth(), Request().shared("size", 2),
               "ok: <text>:12: `acos(size)` is NaN, with size = 2, so `depth` is not finite; but the sample "
               "did not fail...");
  CHECK(explain(smooth(), {}, Status::non_finite)
            .starts_with("the sample ended as `non_finite`, but as `ok` when"));
  CHECK_THROWS_WITH_AS(std::ignore = explain(smooth(), Request().count(2), Status::ok),
                       doctest::Contains("only one sample"), Error);
}

TEST_CASE("events and faults name their lines") {
  const Model model = compile(R"(model eventful {
    param kept = 1; param loops = 0; param slot = 0; param dose = 1; param rate = 0; param gains[3] = [1, 2, 3]
    state y = 1; state v = 0; state q = 0; var armed = 0; var stock = 0.0
    y' = v
    v' = -2
    q' = (if y > 5 then sqrt(-y) else 0) + rate * gains[int(rate * t)]
    when y < 0 { v = -kept * v }
    when t > 0.5 and armed == 0 and loops > 0 { armed = 1 }
    when armed == 1 { armed = 0 }
    at 0.25 { stock = log(dose) + gains[int(slot)] }
    at 9 { q += stock }
    solve { t1 = 10; dt_max = 0.1; method = dopri5 }
  })");
  // The first fall takes 1, and the bounces 2 * (1/2 + 1/4 + ...).
  const double end =
      check_reason(model, Request().shared("kept", 0.5),
                   "too_many_events: <text>:7: the events of `when y < 0` pile up at t = #: ...")[0];
  CHECK(end == doctest::Approx(3).epsilon(1e-5));
  check_reason(model, Request().shared("loops", 1),
               "too_many_events: <text>:8: `when t > 0.5 and armed == 0 and loops > 0` and `when armed == 1` "
               "on line 9 set one another off without end, at t = 0.5");
  check_reason(model, Request().shared("slot", 3),
               "invalid: <text>:10: `gains[int(slot)]` is outside its array, with int(slot) = 3, slot = 3 "
               "and its length = 3, at t = 0.25");
  check_reason(
      model, Request().shared("rate", 1),
      "invalid: <text>:6: `gains[int(rate * t)]` is outside its array, with int(rate * t) = 3...at t = 3");
  // Nearly a hundred steps lie between the cause and the failure.
  check_reason(model, Request().shared("dose", -1),
               "non_finite: <text>:10: `log(dose)` is NaN, with dose = -1, at t = 0.25");
}

TEST_CASE("a `while` in the equations that goes round in a cycle is named") {
  // From 0, Newton's method for u^3 - 2 u + 2 goes to 1 and back.
  const Model model = compile(R"(fn newton(start) {
    var u = start
    while abs(u^3 - 2 * u + 2) > 1e-9 { u -= (u^3 - 2 * u + 2) / (3 * u^2 - 2) }
    return u
  }
  model cycling { state x = 0; x' = newton(x); solve { t1 = 1; dt = 0.5; method = euler } })");
  const double u =
      check_reason(model, {},
                   "max_steps: <text>:3: `while abs(u^3 - 2 * u + 2) > 1e-9` does not end, "
                   "with u = # and max_steps = 1000000, in the call `newton(x)` on line 6, at t = 0")[0];
  // The limit allows one turn more, for the test that would end it.
  CHECK(u == 1);
}

TEST_CASE("a sample that turned stiff is followed into the stiff method") {
  const Model model = compile(R"(model stiff {
    state y = 1; state x = 1
    y' = -1
    x' = -1e7 * (x - cos(t)) + 0 * log(y)
    solve { t1 = 2 }
  })");
  REQUIRE(model.run({}).turned_stiff == 1);
  check_reason(model, {}, "step_too_small: <text>:4: `log(y)` is NaN, with y = #, at t = 1");
}

TEST_CASE("a kernel's faults name their operands") {
  const Model kernel = compile(R"(kernel faults {
    param n: int = 1; param terms: int = 1; param a = 1; param rest = 0; array line[m]; param i: int = 0
    var f: int = 1
    for j in 1..terms { f = f * j }
    var x = 4.0
    while x > 1 { x = x / 2 + rest }
    output y = 7 // n + int(sqrt(a)) + f + x + line[i]
  })");
  const auto check = [&](const std::string& name, double value, const std::string& pattern) {
    check_reason(kernel, Request().each("line", {1, 2}).shared(name, value).shared("max_steps", 100),
                 pattern);
  };
  check("n", 0, "invalid: <text>:7: `7 // n` divides an int by 0, with n = 0");
  // 20!
  check("terms", 30,
        "invalid: <text>:4: `f * j` overflows a 64-bit int, with f = 2432902008176640000 and j = 21");
  check("i", 2, "invalid: <text>:7: `line[i]` is outside its array, with i = 2 and its length = 2");
  check("a", -1,
        "invalid: <text>:7: `int(sqrt(a))` is not within the range of an int, ...; before that, on line 7, "
        "`sqrt(a)` is NaN, with a = -1");
  check("rest", 1, "max_steps: <text>:6: `while x > 1` does not end, with x = 2 and max_steps = 100");
  check("rest", 0, "ok: the sample did not fail");
}

TEST_CASE("a sample that never settles is told how it moves") {
  const Model model = compile(R"(model m {
    param spring = 1; param push = 0; state x = 1; state v
    x' = v
    v' = push - spring * x
    solve { t1 = inf; max_steps = 2000 }
  })");
  check_reason(model, {},
               "max_steps: <text>:#: the sample never settles to a steady state: `...` oscillates...");
  check_reason(model, Request().shared("spring", 0).shared("v", 1),
               "max_steps: <text>:3: the sample never settles to a steady state: `x` still changes...");
  check_reason(model, Request().shared("push", 1), "ok: the sample did not fail: it had settled by t = #");
}

TEST_CASE("a constraint that cannot be met is named, and so is a delay that cannot be followed") {
  const Model constrained = compile(R"(model m {
    state x = 1; state y; state z; x' = z
    0 = y - x
    0 = z^2 + x
    solve { t1 = 1 }
  })");
  check_reason(constrained, {},
               "invalid: <text>:4: no values that meet this constraint were found at t = 0...");
  const Model delayed = compile(R"(model m {
    param tau; state x[3000] = 1
    x' = -1e-6 * delayed(x, tau)
    solve { t1 = 400; method = euler; dt = 1 }
  })");
  check_reason(delayed, Request().shared("tau", -1), "invalid: <text>:3: ...a delay must be 0 or more...");
  check_reason(delayed, Request().shared("tau", 300),
               "max_steps: <text>:3: ...more steps than a sample can keep...");
}

TEST_CASE("a built module tells what its results do") {
  Compilation compilation(
      "decay.dsl", "model decay { param k = 1; state x = 1; x' = -k * x; solve { t1 = 1; dt = 0.5 } }", {});
  const Model built =
      Model::restore(encode(BuiltModule{.hosts = {{best_isa(), compilation.build(best_isa())}}}), {});
  check_reason(built, Request().shared("k", no_number),
               "non_finite: the sample ended as `non_finite` at t = 0, after 0 attempts, and the input `k` "
               "is NaN; a built module has no source...");
  CHECK_THROWS_WITH_AS(trace(built, {}, [](std::string_view) {}),
                       doctest::Contains("`decay` is a built module"), Error);
}

}  // namespace
}  // namespace kernelc::testing
