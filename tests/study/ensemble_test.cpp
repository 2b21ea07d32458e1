#include <cmath>

#include "study/usage_error.hpp"
#include "tests/study/input_fixture.hpp"

namespace kernelc::study {
namespace {

using namespace testing;

TEST_CASE_FIXTURE(InputFixture, "--set takes numbers and nested lists") {
  set("k = -inf");
  set("m=[[1, 2], [3, 4,],]");
  set("count=[9007199254740993,2e3]");
  set("on=true");
  assemble();
  CHECK(values("k").shape().empty());
  CHECK(reals(values("k")) == Reals{-INFINITY});
  CHECK(values("m").shape() == Shape{2, 2});
  CHECK(reals(values("m")) == Reals{1, 2, 3, 4});
  CHECK(ints(values("count")) == Ints{9007199254740993, 2000});
  CHECK(reals(values("on")) == Reals{1});
}

TEST_CASE("a malformed value is wrong usage") {
  for (const char* text : {"k", "=1", "k=", "k=@", "k=two", "k=1,5", "k=[1,2", "k=[1 2]", "k=[1,,2]",
                           "k=[1]]", "k=[[1],[2,3]]", "k=[[1][2]]", "k=[1,[2]]"}) {
    CAPTURE(text);
    check_mentions(refusal<UsageError>([&] { return parse_setting(text); }), "--set");
  }
  for (const char* text : {"k", "1:2:3", "k=1:2", "k=1:2:0", "k=1:2:2.5", "k=a:2:3", "k=1:inf:3",
                           "k=1:2:3:lin", "k=0:1:3:log", "k=-1:1:3:log"}) {
    CAPTURE(text);
    check_mentions(refusal<UsageError>([&] { return parse_sweep(text); }), "--sweep");
  }
}

TEST_CASE_FIXTURE(InputFixture, "later and more specific sources win, under either name of an input") {
  in("a.csv", "k,mass,solve.t1,count\n1,1,1,1\n");
  in("b.csv", "k\n2\n");
  set("solve.t1=3");
  set("t1=4");
  sweep("mass=5:6:2");
  assemble();
  CHECK(ensemble.shared.size() + ensemble.varying.size() == 4);
  CHECK(reals(values("k")) == Reals{2, 2});
  CHECK(reals(values("solve.t1")) == Reals{4});
  CHECK(reals(values("mass")) == Reals{5, 6});
  REQUIRE(warnings.size() == 1);
  check_mentions(warnings[0], "`k` is in both");
}

TEST_CASE_FIXTURE(InputFixture, "options that cannot be met are refused") {
  SUBCASE("a misspelt name") {
    set("masss=1");
    check_mentions(refused(), "--set: `demo` has no input `masss`; did you mean `mass`?");
  }
  SUBCASE("a name like no other") {
    sweep("temperature=0:1:2");
    check_mentions(refused(), "its inputs are k, mass, count");
  }
  SUBCASE("an input both set and swept") {
    set("t1=1");
    sweep("solve.t1=0:1:2");
    check_mentions(refused(), "--set gives `solve.t1` too");
  }
  SUBCASE("a fraction for an int") {
    set("count=0.5");
    check_mentions(refused(), "--set count: `0.5` is not a whole number");
  }
  SUBCASE("counts that disagree under a sweep") {
    set("k=[1,2,3]");
    sweep("mass=0:1:10");
    options.samples = 2;
    check_mentions(refused(), "`k` from --set k has 3 samples, but -n asks for 2");
  }
  SUBCASE("a grid that overflows") {
    sweep("k=0:1:4294967296");
    sweep("mass=0:1:4294967296");
    check_mentions(refused(), "too many samples");
  }
  SUBCASE("a missing file") {
    options.files = {folder.path() / "absent.npz"};
    check_mentions(refused(), "absent.npz: No such file");
  }
}

TEST_CASE("a sweep's points are the numbers that one would write") {
  const auto points = [](std::string_view text, DType type = DType::f64) {
    Sweep sweep = parse_sweep(text);
    settle_sweep(sweep, type);
    return sweep_points(sweep, type, 0, sweep.count);
  };
  CHECK(reals(points("k=0.1:0.7:7")) == Reals{0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7});
  CHECK(reals(points("k=1e308:-1e308:3")) == Reals{1e308, 0, -1e308});
  CHECK(reals(points("k=2:9:1")) == Reals{2});
  CHECK(reals(points("k=1e-3:10:5:log")) == Reals{0.001, 0.01, 0.1, 1, 10});
  CHECK(reals(points("k=-8:-1:4:log", DType::f32)) == Reals{-8, -4, -2, -1});
  CHECK(reals(points("k=false:true:2", DType::boolean)) == Reals{0, 1});
  CHECK(ints(points("k=1:1e6:4:log", DType::i64)) == Ints{1, 100, 10000, 1000000});
  CHECK(ints(points("k=9007199254740995:9007199254740991:3", DType::i64)) ==
        Ints{9007199254740995, 9007199254740993, 9007199254740991});
  check_mentions(refusal([&] { return points("k=0:1:3", DType::i64); }), "falls at 0.5");
  check_mentions(refusal([&] { return points("k=1:10:3:log", DType::i64); }), "whole numbers");
}

TEST_CASE_FIXTURE(InputFixture, "in a grid the samples vary fastest, then the last sweep") {
  sweep("k=1:2:2");
  sweep("count=10:30:3");
  set("mass=[7,8]");
  set("r=[1,2,3]");
  assemble();
  CHECK(ensemble.samples == 12);
  CHECK(reals(values("k")) == Reals{1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 2, 2});
  CHECK(ints(values("count")) == Ints{10, 10, 20, 20, 30, 30, 10, 10, 20, 20, 30, 30});
  CHECK(reals(values("mass")) == Reals{7, 8, 7, 8, 7, 8, 7, 8, 7, 8, 7, 8});
  CHECK(values("r").shape() == Shape{3});
}

TEST_CASE_FIXTURE(InputFixture, "any stretch of a grid is that stretch of the whole") {
  sweep("k=1:2:3");
  sweep("r=1:1000:4:log");
  set("m=[[[1,2],[3,4]],[[5,6],[7,8]],[[9,0],[1,2]]]");
  assemble();
  for (const VaryingInput& input : ensemble.varying) {
    const Reals whole = reals(input.rows(0, ensemble.samples));
    const std::int64_t width = element_count(input.info->shape);
    for (std::int64_t first = 0; first < ensemble.samples; ++first) {
      for (std::int64_t end = first; end <= ensemble.samples; ++end)
        REQUIRE(reals(input.rows(first, end - first)) ==
                Reals(whole.begin() + first * width, whole.begin() + end * width));
    }
  }
}

TEST_CASE_FIXTURE(InputFixture, "a sweep fills an array input") {
  sweep("r=1:3:3");
  assemble();
  CHECK(values("r").shape() == Shape{3, 3});
  CHECK(reals(values("r")) == Reals{1, 1, 1, 2, 2, 2, 3, 3, 3});

  options.samples = 0;
  assemble();
  CHECK(values("r").shape() == Shape{0, 3});
}

}  // namespace
}  // namespace kernelc::study
