#include <doctest/doctest.h>

#include "tests/solver/solving.hpp"
#include "tests/support/default_cases.hpp"

namespace kernelc::testing {

TEST_CASE("equations may be partial derivatives, and have them") {
  const DefaultCase subject = {
      "Hamilton's equations, and their tangents",
      "param k = 1; state q = 1; state p; state a = 1; state b; let H = p^2 / 2 + k * q^2 / 2\n"
      "q' = diff(H, p); p' = -diff(H, q)\n"
      "a' = diff(q', q) * a + diff(q', p) * b; b' = diff(p', q) * a + diff(p', p) * b\n"
      "let force = -diff(H, q); output pull = force; output by_k = diff(q, k)",
      "t1 = 1",
      {{"q", std::cos(1)},
       {"a", std::cos(1)},
       {"b", -std::sin(1)},
       {"pull", -std::cos(1)},
       {"by_k", -std::sin(1) / 2}}};
  check_default(subject, Device::cpu);
  interpret_default(subject, "rodas4");
}

TEST_CASE("the partial derivative of a kink is a switch") {
  for (const std::string kink : {"abs(x)", "max(x, -x)", "-min(x, -x)"}) {
    interpret_default(
        {kink,
         "state x = 0.5; state v; x' = v; v' = -diff(" + kink + ", x); output by_x = diff(x, x)",
         "t1 = 2.5",
         {{"x", -0.375, 1e-9}, {"by_x", -2}}},
        "dopri5");
  }
}

TEST_CASE("a partial derivative by an array has its axes last") {
  for (const int size : {3, 40}) {
    interpret_default(
        {"a Jacobian",
         fmt::format("state x[{0}] = 1; state d[{0}] = 1; let f = [x[0] - 1 - x[i]^2 for i in 0..{0}]\n"
                     "x' = [if i == 0 then 0 else f[i] for i in 0..{0}]; let J = diff(f, x); d' = J @ d\n"
                     "output corners = [J[2, 0], J[2, 2], J[0, 2]]",
                     size),
         "t1 = 1",
         {{"corners", {1, -1, 0}}}},
        "dopri5");
  }
}

TEST_CASE("the Lorenz system has its known Lyapunov exponent, and a negative one where it settles") {
  const Model model = Model::load(KERNELC_SOURCE_DIR "/examples/lyapunov.dsl", {});
  const RunResult run = model.run(Request().each("rho", {28, 0.5}).shared("t1", 5000));
  // Viswanath, Lyapunov exponents from random Fibonacci sequences to the Lorenz equations (Cornell, 1998).
  check_results(run, {{"exponent", 0.90563, 0.02}}, 0);
  check_results(run, {{"exponent", (std::sqrt(101) - 11) / 2, 1e-3}}, 1);
}

}  // namespace kernelc::testing
