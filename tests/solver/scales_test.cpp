#include <doctest/doctest.h>

#include "tests/solver/solving.hpp"
#include "tests/support/default_cases.hpp"

namespace kernelc::testing {
namespace {

/// Counts the attempts, as a multiple of those under an `atol` that suits states of size 1.
double cost_beside_fixed_atol(DefaultCase subject, const std::string& method) {
  const double own = interpret_default(subject, method);
  subject.keys += "; atol = 1e-9";
  return own / interpret_default(subject, method);
}

DefaultCase chain_of(int length, int end) {
  // A Poisson probability.
  const double at_mode = std::exp(end * std::log(end) - end - std::lgamma(end + 1));
  return {"a chain",
          fmt::format("state x[{0}] = [if i == 0 then 1 else 0 for i in 0..{0}]\n"
                      "x' = [(if i > 0 then x[i - 1] else 0) - x[i] for i in 0..{0}]; output top = x[{1}]",
                      length, end),
          fmt::format("t1 = {}", end),
          {{"top", at_mode}}};
}

}  // namespace

TEST_CASE("accuracy does not depend on units, on any instruction set") {
  for (const DefaultCase& subject : scale_cases()) {
    for (const Isa isa : isas_here()) check_default(subject, Device::cpu, isa);
  }
}

TEST_CASE("scaling an element by a power of 2 changes no bit, nor a step") {
  const Model model = model_of(
      "param a; param b; param k = 1; state x = a; state v; state q\n"
      "x' = v * (a / b); v' = -k * x * (b / a); q' = (x / a)^2 * b - q; output by_k = diff(q, k)",
      "t1 = 10");
  const RunResult run = model.run(Request().each("a", {1, 0x1p-80, 0x1p40}).each("b", {1, 0x1p40, 0x1p-80}));
  for (const int sample : {1, 2}) {
    CHECK(at(run, "accepted", sample) == at(run, "accepted"));
    CHECK(at(run, "q", sample) == at(run, "q") * (sample == 1 ? 0x1p40 : 0x1p-80));
  }
  CHECK(relative_error(at(run, "x"), std::cos(10)) < 1e-5);
}

TEST_CASE("a norm and its derivative are right at every size in f32") {
  const Model model = model_of("param a; state y; y' = norm([3, 4] * a); output d = diff(y, a)", "t1 = 1",
                               {.precision = Precision::f32});
  const std::vector<double> sizes = {1e-30, 1e-20, 1e-16, 1, 1e18, 1e20, 1e30};
  const RunResult run = model.run(Request().each("a", sizes));
  for (int i = 0; i < std::ssize(sizes); ++i) {
    CHECK(relative_error(at(run, "y", i), 5 * sizes[i]) < 1e-6);
    CHECK(relative_error(at(run, "d", i), 5) < 1e-6);
  }
}

TEST_CASE("a given atol means what it says, and so does a norm of one's own") {
  const std::string body = "state c = 1e-12; c' = -5 * c";
  const Model model = model_of(body, "t1 = 1");
  const RunResult given = model.run(Request().shared("atol", 1e-9));
  CHECK(given.steps < 5);
  CHECK(at(given, "c") == at(model_of(body, "t1 = 1; atol = 1e-9").run({.samples = 1}), "c"));
  const std::string own = "fn own(err, y0, y1, atol, rtol) = if atol == 1e-9 then 0 else 2";
  CHECK(status_of(model_of(body, "t1 = 1; norm = own", {}, own).run({.samples = 1})) == "ok");
  interpret_default({"max_norm", body, "t1 = 1; norm = max_norm", {{"c", 1e-12 * std::exp(-5)}}}, "dopri5");
}

TEST_CASE("a decay is followed far down, and all the way if it can grow back") {
  for (const std::string method : {"dopri5", "rodas4"}) {
    interpret_default({"a kill curve", "state n = 1e12; n' = -n", "t1 = 27", {{"n", 1e12 * std::exp(-27)}}},
                      method);
    interpret_default({"a trough", "state y = 1; y' = 5 * (t - 5) * y", "t1 = 10", {{"y", 1}}}, method);
    interpret_default(
        {"a rate that passes 0", "state x = 1; state v = 15; x' = -v * x; v' = -1", "t1 = 30", {{"x", 1}}},
        method);
    interpret_default({"a trough of two",
                       "state a = 1; state b = 1; a' = 5 * t * b - 25 * a; b' = 5 * t * a - 25 * b",
                       "t1 = 10",
                       {{"a", 1}}},
                      method);
  }
  CHECK(interpret_default({"what is used up",
                           "state a = 1; state b = 2; a' = -1e6 * a * b; b' = -1e6 * a * b",
                           "t1 = 1",
                           {{"b", 1}}},
                          "rodas4") < 600);
}

TEST_CASE("so it is in a large state") {
  for (const std::string method : {"dopri5", "rodas4"}) {
    for (const int size : {40, 130}) {
      interpret_default({"troughs",
                         fmt::format("state z = 1; state y[{0}] = [1.0 for i in 0..{0}]; z' = -z\n"
                                     "y' = 5 * (t - 5) * y; output last = y[{0} - 1]",
                                     size),
                         "t1 = 10",
                         {{"last", 1}}},
                        method);
    }
  }
  CHECK(interpret_default(
            {"what is used up",
             "state a[36] = [1.0 for i in 0..36]; state b[36] = [2.0 for i in 0..36]; state c[36]\n"
             "a' = -1e6 * a * b; b' = -1e6 * a * b; c' = 1e6 * a * b; output made = c[35]",
             "t1 = 1",
             {{"made", 1}}},
            "rodas4") < 600);
}

TEST_CASE("a species that has decayed to nothing still makes a large model stiff") {
  const RunResult run =
      model_of(
          "state a[12] = [1.0 for i in 0..12]; state b[12] = [2.0 for i in 0..12]; state c[12]\n"
          "a' = -1e6 * a * b; b' = -1e6 * a * b; c' = 1e6 * a * b",
          "t1 = 1")
          .run({.samples = 1});
  CHECK(run.steps < 20'000);
  CHECK(relative_error(at(run, "c"), 1) < 1e-6);
}

TEST_CASE("states that start at 0 or pass through it stay cheap") {
  // The last element is the chance of 8 or more events of a Poisson process.
  CHECK(cost_beside_fixed_atol({"a chain that a constant feeds",
                                "state x[8]; x' = [(if i > 0 then x[i - 1] else 1) - x[i] for i in 0..8]\n"
                                "output last = x[7]",
                                "t1 = 10",
                                {{"last", 0.7797793533983011}}},
                               "dopri5") < 2);
  for (const std::string method : {"dopri5", "rodas4"}) {
    INFO(method);
    CHECK(cost_beside_fixed_atol({"a wave", "state y; y' = cos(t)", "t1 = 100", {{"y", std::sin(100)}}},
                                 method) < 1.3);
    CHECK(cost_beside_fixed_atol(
              {"a pulse", "state y; y' = exp(-((t - 50) / 0.1)^2)", "t1 = 100", {{"y", 0.17724539}}},
              method) < 3);
    CHECK(cost_beside_fixed_atol(chain_of(20, 15), method) < 3);
  }
  CHECK(cost_beside_fixed_atol(chain_of(200, 150), "dopri5") < 3);
}

TEST_CASE("a state that is only rounding does not hold the steps back") {
  for (const std::string method : {"dopri5", "rodas4"}) {
    CHECK(cost_beside_fixed_atol(
              {"the drift of an identity",
               "state x = 1; state v; state z; x' = v; v' = -x; z' = sin(x)^2 + cos(x)^2 - 1",
               "t1 = 20",
               {{"x", std::cos(20)}, {"z", 0, 1e-13}}},
              method) < 1.5);
    CHECK(cost_beside_fixed_atol({"a speed that settles",
                                  "state x; state v; x' = v; v' = -3 * v - 2 * (x - 1)",
                                  "t1 = 100",
                                  {{"x", 1}}},
                                 method) < 3);
  }
}

TEST_CASE("nor does it in f32, where the steps are not far above the rounding of t") {
  const Model model =
      model_of("state x = 1; state v; state z; x' = 100 * v; v' = -100 * x; z' = sin(x)^2 + cos(x)^2 - 1",
               "t0 = 100; t1 = 101", {.precision = Precision::f32});
  const RunResult run = model.run({.samples = 1});
  CHECK(status_of(run) == "ok");
  CHECK(relative_error(at(run, "x"), std::cos(100)) < 1e-4);
}

TEST_CASE("sliding does not depend on units") {
  interpret_default({"a surface that a large state moves",
                     "state x; state z; state w; x' = -1e-12 * sign(x - 1e-24 * z); z' = 1e10; w' = x",
                     "t1 = 10",
                     {{"w", 50e-14}}},
                    "dopri5");
}

TEST_CASE("a term that has overflowed leaves the rest of its Jacobian entry") {
  interpret_default({"a steep sigmoid",
                     "state y = 1; y' = -10 * y + 1 / (1 + exp(1e4 * y))",
                     "t1 = 0.2; dt = 0.002",
                     {{"y", std::exp(-2), 1e-8}}},
                    "rodas4");
}

TEST_CASE("a fast element far down a chain makes the sample stiff") {
  const RunResult run =
      model_of(
          "let k = [1, 1, 1, 1, 1, 1, 1, 1, 1e8]; state x[9] = [if i == 0 then 6e23 else 0 for i in 0..9]\n"
          "x' = [(if i > 0 then k[i - 1] * x[i - 1] else 0) - k[i] * x[i] for i in 0..9]",
          "t1 = 5")
          .run({.samples = 1});
  CHECK(run.steps < 1000);
  CHECK(relative_error(at(run, "x", 8), 6e15 * std::exp(-5) * std::pow(5, 7) / 5040) < 1e-5);
}

TEST_CASE("a pair that is blind to quadrature still controls a state that is driven") {
  interpret_default(
      {"weak feedback", "state y; y' = cos(10 * t) - 1e-9 * y", "t1 = 100", {{"y", std::sin(1000) / 10}}},
      "rkf78");
  interpret_default({"a clock",
                     "state x = 1; state y; x' = -x; y' = 50 * x * cos(50 * x)",
                     "t1 = 5; rtol = 1e-10",
                     {{"y", std::sin(50) - std::sin(50 * std::exp(-5)), 1e-8}}},
                    "rkf78");
  interpret_default({"a large state",
                     "state y[40]; y' = [cos(t) for i in 0..40]; output last = y[39]",
                     "t1 = 100",
                     {{"last", std::sin(100)}}},
                    "rkf78");
}

}  // namespace kernelc::testing
