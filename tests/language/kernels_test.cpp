#include <doctest/doctest.h>

#include <cmath>

#include "tests/support/models.hpp"

namespace kernelc::testing {

TEST_CASE("the first top-level `while` is scheduled, with its `break` and `continue`") {
  const Model model = compile(R"(
    kernel collatz {
      param start: int
      var n: int = start
      var halvings: int = 0
      while true {
        if n == 1 { break }
        if n % 2 == 1 { n = 3 * n + 1; continue }
        n = n // 2
        halvings += 1
      }
      var digits: int = 0
      while 10^digits <= start { digits += 1 }
      output even = halvings
      output length = digits
    })");
  const RunResult run = model.run(Request().each("start", {1, 6, 27}));
  CHECK(at(run, "even", 0) == 0);
  CHECK(at(run, "even", 1) == 6);
  CHECK(at(run, "even", 2) == 70);
  CHECK(at(run, "length", 2) == 2);
  CHECK(run.steps == 1 + 9 + 112);
}

TEST_CASE("all `while` loops share `max_steps`, and a failed sample has no outputs") {
  const Model model = compile(R"(
    fn count(n) { var i = 0; while i < n { i += 1 }; return i }
    kernel k {
      param before; param outer; param inner; param after
      output early = count(before)
      var total = 0
      var i = 0
      while i < outer { total += count(inner); i += 1 }
      output sum = total + count(after)
      output whole = 7
      output z = 1i
      output flag = true
    })");
  Request request;
  request.each("before", {1, 2, 1, 1, 1, 0, 0}).each("outer", {2, 2, 3, 2, 2, 10, 1e18});
  request.each("inner", {3, 3, 3, 4, 3, 0, 1e18})
      .each("after", {1, 1, 1, 1, 2, 0, 1e18})
      .shared("max_steps", 10);
  const RunResult run = model.run(request);
  CHECK(status_of(run, 0) == "ok");
  CHECK(at(run, "sum", 0) == 7);
  CHECK(status_of(run, 5) == "ok");
  for (const std::size_t failed : {1, 2, 3, 4, 6}) {
    CHECK(status_of(run, failed) == "max_steps");
    CHECK(std::isnan(at(run, "early", failed)));
    CHECK(std::isnan(complex_at(run, "z", failed).imag()));
    CHECK(at(run, "whole", failed) == 0);
    CHECK(at(run, "flag", failed) == 0);
  }
}

TEST_CASE("an endless `while` in a long `for` costs one budget") {
  const Model model = compile(R"(
    fn spin(x) { var n = 0; while x > 0 { n += 1 }; return n }
    kernel k { param x; var total = 0; for i in 0..1000000 { let n = spin(x + i); total += n }; output o = total })");
  CHECK(status_of(model.run(Request().shared("x", 1))) == "max_steps");
}

TEST_CASE("a variable may be declared after nested loops") {
  const Model model = compile(R"(
    kernel k {
      param n: int
      for j in 0..n { var q = 0; while q < 3 { q += 1 } }
      var turns = 0
      while turns < 7 { turns += 1 }
      output o = turns
    })");
  CHECK(at(model.run(Request().shared("n", 2)), "o") == 7);
}

TEST_CASE("each name counts its own draws, in loops and only in the arms taken") {
  const RunResult listed = compile(R"(
    kernel k { output u = uniform(zeros(12), 1); output noise = normal(zeros(12), 1) })")
                               .run(Request().count(21));
  const RunResult looped = compile(R"(
    kernel k {
      var sum = 0
      var turns: int = 0
      while turns < 12 {
        let u = uniform(0, 1)
        if u < 0.1 { break }
        if u < 0.5 { var noise = 0; noise += normal(0, 1); sum += noise }
        turns += 1
      }
      output total = sum
    })")
                               .run(Request().count(21));
  for (std::size_t sample = 0; sample < 21; ++sample) {
    double total = 0;
    for (std::size_t turn = 12 * sample, drawn = turn;
         turn < 12 * (sample + 1) && at(listed, "u", turn) >= 0.1; ++turn)
      total += at(listed, "u", turn) < 0.5 ? at(listed, "noise", drawn++) : 0;
    CHECK(at(looped, "total", sample) == total);
  }
}

TEST_CASE("a derivative does not pass through a default that an input replaced") {
  const Model model = compile("kernel k { param a = 2; param b = a^2; output slope = diff(a * b, a) }");
  CHECK(at(model.run({}), "slope") == 12);
  CHECK(at(model.run(Request().shared("b", 4)), "slope") == 4);
}

}  // namespace kernelc::testing
