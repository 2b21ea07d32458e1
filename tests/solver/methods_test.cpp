#include <doctest/doctest.h>

#include <map>

#include "tests/solver/solving.hpp"
#include "tests/support/scratch_folder.hpp"

namespace kernelc::testing {
namespace {

/// The slope of log error against log step, between runs of `steps` and twice as many.
double measured_order(const Model& model, double span, int steps) {
  const RunResult run = model.run(Request().each("dt", {span / steps, span / (2 * steps)}));
  return std::log2(at(run, "error", 0) / at(run, "error", 1));
}

}  // namespace

TEST_CASE("each library method has its order on non-autonomous problems") {
  struct Case {
    int order;
    int steps;  ///< enough for the leading term to rule, and few enough for it to stand clear of rounding
  };
  const std::map<std::string, Case> cases = {{"euler", {1, 4000}}, {"heun", {2, 1000}},  {"bs3", {3, 400}},
                                             {"rk4", {4, 200}},    {"dopri5", {5, 200}}, {"tsit5", {5, 400}},
                                             {"rkf78", {8, 80}},   {"dop853", {8, 30}}};
  // The first turns at a rate that depends on t and its own radius. The second takes Nystrom's form.
  for (const char* problem : {"state z = [1, 0]; z' = 2 * t * sum(z^2) * [-z[1], z[0]]; output error = "
                              "norm(z - [cos(t^2), sin(t^2)])",
                              "state z = [1, 0]; state v[2]; z' = v; v' = 2 * [-z[1], z[0]] - 4 * t^2 * z;"
                              "output error = norm(z - [cos(t^2), sin(t^2)])"}) {
    for (const auto& [method, expected] : cases) {
      const double order =
          measured_order(model_of(problem, "t1 = 3; dt = 1; method = " + method), 3, expected.steps);
      const std::string& name = method;
      CHECK_MESSAGE(std::abs(order - expected.order) < 0.3, name, " measures ", order, " on ",
                    std::string(problem));
    }
  }
}

TEST_CASE("each adaptive method's error follows the tolerance") {
  for (const std::string method : {"bs3", "dopri5", "tsit5", "rkf78", "dop853"}) {
    const std::vector<double> tolerances = {1e-4, 1e-7, 1e-10};
    const RunResult run = model_of("state y = 1; y' = y * cos(t)", "t1 = 10; method = " + method)
                              .run(Request().each("rtol", tolerances).each("atol", tolerances));
    for (std::size_t i = 0; i < tolerances.size(); ++i) {
      // Each step may add an error of atol + rtol * |y|, and y stays between 1/e and e.
      CHECK_MESSAGE(relative_error(at(run, "y", i), std::exp(std::sin(10))) <
                        4 * tolerances[i] * at(run, "accepted", i),
                    method);
    }
  }
}

// The attempts and end values are those of SciPy 1.17's solve_ivp with DOP853, at rtol = atol = 1e-6, 1e-9
// and 1e-12.
TEST_CASE("dop853 takes about as many steps as SciPy's") {
  struct Case {
    const char* body;
    const char* keys;
    std::array<double, 3> attempts;
    double x;
  };
  for (const Case& scipy :
       {Case{"state x = 2; state v; x' = v; v' = (1 - x^2) * v - x",
             "t1 = 20",
             {91, 177, 380},
             2.008149762174906},
        Case{"state x = 1; state y; state z; x' = 10 * (y - x); y' = x * (28 - z) - y; z' = x * y - 8/3 * z",
             "t1 = 5",
             {69, 145, 298},
             -6.974570472679453}}) {
    const std::vector<double> tolerances = {1e-6, 1e-9, 1e-12};
    const RunResult run = model_of(scipy.body, std::string(scipy.keys) + "; method = dop853")
                              .run(Request().each("rtol", tolerances).each("atol", tolerances));
    for (std::size_t i = 0; i < tolerances.size(); ++i) {
      const double attempts = at(run, "accepted", i) + at(run, "rejected", i);
      CHECK_MESSAGE(relative_error(attempts, scipy.attempts.at(i)) < 0.15, attempts);
    }
    CHECK(relative_error(at(run, "x", 2), scipy.x) < 1e-10);
  }
}

TEST_CASE("a user's copy of the library gives the same bits") {
  std::string library;
  for (const char* file : {"tableaux", "step_control"})
    library += read_whole(fmt::format("{}/dsl/std/{}.dsl", KERNELC_SOURCE_DIR, file));
  library.replace(library.find("tableau dop853"), 14, "tableau mine");
  const char* body = "state x = uniform(1, 2); state v; x' = v; v' = (1 - x^2) * v - x";
  Request request;
  request.count(5);
  CHECK(difference(
            model_of(body, "t1 = 5; atol = 1e-9; method = dop853").run(request),
            model_of(body, "t1 = 5; method = mine; norm = rms_norm; controller = pi_control", {}, library)
                .run(request)) == "");
}

TEST_CASE("Nystrom's form, and loops over large states, are the same method") {
  const auto run = [](std::string_view velocity, int copies) {
    return model_of(fmt::format("state x[{0}] = 1; state v[{0}]; x' = {1}; v' = -sin(x) + cos(t)", copies,
                                velocity),
                    "t1 = 10; method = tsit5; rtol = 1e-9")
        .run({});
  };
  const RunResult plain = run("(v + v) / 2", 1);
  for (const RunResult& other : {run("v", 1), run("v", 17), run("v", 500)}) {
    CHECK(at(other, "accepted") == at(plain, "accepted"));
    CHECK(at(other, "rejected") == at(plain, "rejected"));
    CHECK(std::abs(at(other, "x") - at(plain, "x")) < 1e-12);
  }
}

TEST_CASE("f32 solves to its own precision") {
  for (const Isa isa : isas_here()) {
    const RunResult run =
        model_of("state y = 1; y' = y * cos(t)", "t1 = 10", {.precision = Precision::f32, .isa = isa})
            .run({});
    CHECK(at(run, "t") == 10);
    CHECK(relative_error(at(run, "y"), std::exp(std::sin(10))) < 4e-6 * at(run, "accepted"));
  }
}

}  // namespace kernelc::testing
