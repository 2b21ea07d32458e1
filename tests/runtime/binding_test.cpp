#include <doctest/doctest.h>

#include "support/error.hpp"
#include "tests/support/models.hpp"

namespace kernelc::testing {
namespace {

const Model& model() {
  static const Model compiled = compile(R"(
    model m {
      param needed
      param drawn = uniform(0, 1)
      param twice = 2 * drawn
      param count: int = 1
      param flag = false
      state r[3] = twice
      r' = 0
      output total = if flag then count * sum(r) else needed
      solve { t1 = 1 }
    })");
  return compiled;
}

std::string names_in(const RunResult& run) {
  std::string names;
  for (const NamedArray& result : run.results) names += result.name + ' ';
  return names;
}

void check_refused(const RunRequest& request, const char* message) {
  CHECK_THROWS_WITH_AS((void)model().run(request), doctest::Contains(message), Error);
}

}  // namespace

TEST_CASE("the shape of an input says whether it is shared") {
  const auto totals = [](Request& request) {
    const RunResult run = model().run(request.shared("needed", 0).shared("flag", 1));
    return std::vector(run["total"].elements<double>().begin(), run["total"].elements<double>().end());
  };
  CHECK(totals(Request().each("r", {1, 2, 3})) == std::vector{6.0});
  CHECK(totals(Request().array("r", {2, 3}, {1, 2, 3, 4, 5, 6})) == std::vector{6.0, 15.0});
  CHECK(totals(Request().shared("r", 2).each("count", {1, 2})) == std::vector{6.0, 12.0});
  CHECK(totals(Request().each("drawn", {1, 2})) == std::vector{6.0, 12.0});
  CHECK(totals(Request().each("drawn", {})).empty());
}

TEST_CASE("the results hold each param that was drawn, or what is asked for") {
  CHECK(names_in(model().run(Request().shared("needed", 0))) == "drawn r total t accepted rejected status ");
  CHECK(names_in(model().run(Request().shared("needed", 0).shared("drawn", 0))) ==
        "r total t accepted rejected status ");
  Request request;
  request.keep = {"total", "twice", "total"};
  CHECK(names_in(model().run(request.shared("needed", 0))) == "total twice status ");
}

TEST_CASE("a request that does not fit is refused, with its cause") {
  check_refused(Request(), "no default for `needed`");
  check_refused(Request().shared("neded", 1), "did you mean `needed`");
  check_refused(Request().each("r", {1, 2}), "`r` has shape (2,)");
  check_refused(Request().each("needed", {1, 2}).each("drawn", {1, 2, 3}),
                "`drawn` has 3 samples, but `needed` of the test has 2");
  check_refused(Request().each("needed", {1, 2}).count(3), "the run asks for 3");
  check_refused(Request().each("count", {1, 2.5}), "whole numbers, but element 1 is 2.5");
  check_refused(Request().shared("flag", 2), "true or false");
  check_refused(Request().shared("t1", 1).shared("solve.t1", 1), "given twice");
  check_refused(Request().shared("needed", 1).count(std::int64_t{1} << 61), "not enough memory");
}

}  // namespace kernelc::testing
