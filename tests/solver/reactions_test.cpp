#include <doctest/doctest.h>

#include <cmath>

#include "tests/support/two_way_case.hpp"

namespace kernelc::testing {
namespace {

void interpret_reactions(const char* body, const std::vector<Expectation>& expected) {
  interpret_both_ways({"reactions", "", body, "", {{{}, expected}}}, {"dopri5"});
}

}  // namespace

TEST_CASE("coefficients add up on both sides, and either side may be empty") {
  // A' = -2 A^2, and S' = 3 - S.
  interpret_reactions(
      R"(
    param yield = 0.5
    state A = 1; state B; state E = 2; state S; state other = 1
    reaction A + A + E -> yield * B + E: way * A^2 * E / 2
    reaction -> 3 * S: way
    reaction S -> : way * S
    other' = way * A' * way)",
      {{"A", 1.0 / 3}, {"B", 1.0 / 6}, {"E", 2}, {"S", 3 * (1 - std::exp(-1.0))}, {"other", 1.0 / 3}});
}

TEST_CASE("a volume divides the change of one species, or of all") {
  const double left = std::exp(-0.5);
  interpret_reactions(R"(
    param big = 4; param small = 2
    state A = 1; state B; state C = 1; state D
    reaction A / small -> 3 * B / big: way * A
    reaction C -> D: way * C / small
    reaction -> D: way / big)",
                      {{"A", left}, {"B", 1.5 * (1 - left)}, {"C", left}, {"D", 1.25 - left}});
}

TEST_CASE("reactions with the same or opposite changes add up, unless a volume or a coefficient differs") {
  // A' = 1 - 4 A, C' = 1 - 2 C, and E' = 0.5 - 2 E.
  interpret_reactions(R"(
    param two = 2
    state A = 1; state B; state C = 1; state D; state E = 1; state F
    reaction A -> B: way * A; reaction B -> A: way * B; reaction A + C -> C + B: way * 2 * A
    reaction C -> D: way * C; reaction D -> C: way * 2 * D / two
    reaction E -> F: way * 1.5 * E; reaction two * F -> two * E: way * F / 4)",
                      {{"A", 0.25 + 0.75 * std::exp(-4.0)},
                       {"B", 0.75 - 0.75 * std::exp(-4.0)},
                       {"C", 0.5 + 0.5 * std::exp(-2.0)},
                       {"E", 0.25 + 0.75 * std::exp(-2.0)}});
}

TEST_CASE("reactions in a loop share it with lets, conditions and equations") {
  // A chain of first-order steps has the Poisson distribution.
  interpret_reactions(R"(
    state x = [real(int(i == 0)) for i in 0..40]; state y[2]
    for i in 0..40 {
      let flux = way * x[i]
      if i < 39 { reaction x[i] -> x[i + 1]: flux } else { reaction x[i] -> y[0]: flux }
    }
    y[1]' = way
    output some = [x[0], x[3], y[1]])",
                      {{"some", {std::exp(-1.0), std::exp(-1.0) / 6, 1}}});
}

TEST_CASE("`reaction` is still a name, and any word can be one") {
  interpret_reactions(R"(
    param initial.c = 2
    state reaction = 1; state `in`; state c.amount = 3 * initial.c
    let c = c.amount / (3 + clock)
    reaction' = -way * reaction
    reaction -> `in`: way * reaction
    c.amount' = 0
    output last = c)",
                      {{"reaction", std::exp(-1.0)}, {"in", 1 - std::exp(-1.0)}, {"last", 1.5}});
}

}  // namespace kernelc::testing
