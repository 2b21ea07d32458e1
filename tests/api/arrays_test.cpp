#include <sys/mman.h>
#include <unistd.h>

#include <cmath>
#include <numeric>

#include "tests/api/fixtures.hpp"

namespace kernelc::testing {
namespace {

using Reals = std::vector<double>;

const Model& weigh() {
  static const Model model = compile_afresh(
      "kernel weigh { param r[2]; param s = 1; param i: int = 0; output y = s * (r[0] + 10 * r[1]) + i }");
  return model;
}

Reals weighed(Input input) { return values_of(weigh().run({.inputs = {std::move(input)}}), "y"); }

/// Reals that end where the process may read no further.
class AtAnEdge {
 public:
  explicit AtAnEdge(std::size_t count)
      : start_(static_cast<char*>(
            mmap(nullptr, 2 * page_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))) {
    mprotect(start_ + page_, page_, PROT_NONE);
    values = {reinterpret_cast<double*>(start_ + page_) - count, count};
    std::iota(values.begin(), values.end(), 0.0);
  }
  ~AtAnEdge() { munmap(start_, 2 * page_); }
  AtAnEdge(const AtAnEdge&) = delete;
  AtAnEdge& operator=(const AtAnEdge&) = delete;

  std::span<double> values;

 private:
  std::size_t page_ = sysconf(_SC_PAGESIZE);
  char* start_;
};

}  // namespace

TEST_CASE("an input may be a number, a range of numbers or of rows, or a pointer with strides") {
  const Reals flat = {1, 2, 3, 4};
  const double rows[2][2] = {{1, 2}, {3, 4}};
  CHECK(weighed({"r", 2}) == Reals{22});
  CHECK(weighed({"r", std::array{1.0F, 2.0F}}) == Reals{21});
  CHECK(weighed({"r", rows}) == Reals{21, 43});
  CHECK(weighed({"r", std::vector<std::array<short, 2>>{{1, 2}, {3, 4}}}) == Reals{21, 43});
  CHECK(weighed({"r", flat, {2, 2}}) == Reals{21, 43});
  CHECK(weighed({"r", flat.data(), {2, 2}, {8, 16}}) == Reals{31, 42});
  CHECK(weighed({"r", &flat[2], {2, 2}, {-16, 8}}) == Reals{43, 21});
  CHECK(weighed({"r", flat.data(), {3, 2}, {0, 8}}) == Reals{21, 21, 21});
  CHECK(weighed({"r", Reals{}, {0, 2}}).empty());
  CHECK_THROWS_WITH_AS(weighed({"r", flat, {3, 2}}), Contains("has 4 elements, but its shape says 6"), Error);
  CHECK_THROWS_WITH_AS(weighed({"r", flat}), Contains("`r` has shape (4,)"), Error);
  CHECK_THROWS_WITH_AS(weighed({"rr", 1}), "`weigh` has no input `rr`; did you mean `r`?", Error);
}

TEST_CASE("a value that does not fit is refused, and not wrapped round") {
  CHECK_THROWS_WITH_AS((void)weigh().run({.inputs = {{"r", 0}, {"i", UINT64_MAX}}}),
                       Contains("whole numbers"), Error);
}

TEST_CASE("results go into the caller's arrays, and then no others are made") {
  Reals x(3);
  std::vector<Status> status(3, Status::invalid);
  const Results results =
      decay().run({.inputs = {{"k", Reals{1, 2, NAN}}}, .outputs = {{"x", x}, {"status", status}}});
  CHECK(std::abs(x[1] - std::exp(-2.0)) < 1e-9);
  CHECK(status == std::vector{Status::ok, Status::ok, Status::non_finite});
  CHECK(results.failed() == 1);
  CHECK(results.all().size() == 2);
  CHECK(results.get<double>("x").data() == x.data());
  CHECK_THROWS_WITH_AS((void)results.get<float>("x"), Contains("another type"), Error);
  CHECK_THROWS_WITH_AS((void)results["t"], Contains("no result `t`"), Error);
  CHECK(decay().run({.outputs = {{"x", x}}, .keep = {{"k"}}})["k"].shape == Shape{3});
}

TEST_CASE("room that does not suit its result is refused before anything is written") {
  Reals x(4, 7);
  std::vector<float> narrow(4);
  const auto refuses = [](const Request& request, const char* reason) {
    CHECK_THROWS_WITH_AS((void)decay().run(request), Contains(reason), Error);
  };
  refuses({.outputs = {{"x", narrow}}}, "holds float32, but must hold float64");
  refuses({.outputs = {{"x", x}}, .samples = 5}, "`x` has 4 samples, but the run asks for 5");
  refuses({.outputs = {{"x", x, {2, 2}}}}, "has shape (2, 2), but must have (2,)");
  refuses({.outputs = {{"x", x}, {"x", x}}}, "given twice");
  refuses({.outputs = {{"x", std::span(x).first(3)}, {"t", std::span(x).last(3)}}}, "overlap");
  refuses({.outputs = {{"z", x}}}, "no result `z`");
  CHECK(x == Reals(4, 7));
}

TEST_CASE("an output may lie over an input, even another sample's") {
  for (const Mode mode : {Mode::graph, Mode::compacted, Mode::reordered, Mode::persistent}) {
    Reals line(1001);
    std::iota(line.begin(), line.end(), 1.0);
    PreparedRun shift = decay().prepare({.inputs = {{"x", std::span(line).first(1000)}, {"k", 0}},
                                         .outputs = {{"x", std::span(line).last(1000)}},
                                         .mode = mode});
    shift.run();
    shift.run();
    for (int i = 2; i < 1001; ++i) REQUIRE(line[i] == i - 1);
  }
}

TEST_CASE("nothing is read or written past the end of the caller's arrays") {
  const Model model = compile_afresh(
      "kernel k { array a[n]; param x; output y = interp(x, a, a) + a[int(x)] + spline(a, [x], 1) }");
  for (const std::size_t count : {2, 7, 8, 9, 33}) {
    const AtAnEdge table(count);
    const AtAnEdge x(count);
    const AtAnEdge y(count);
    (void)model.run({.inputs = {{"a", table.values}, {"x", x.values}}, .outputs = {{"y", y.values}}});
    CHECK(std::abs(y.values.back() - 3 * x.values.back()) < 1e-12);
    for (const Mode mode : {Mode::reordered, Mode::persistent}) {
      (void)decay().run({.inputs = {{"x", x.values}, {"k", 0}}, .outputs = {{"x", y.values}}, .mode = mode});
      CHECK(y.values.back() == x.values.back());
    }
  }
}

TEST_CASE("a prepared run keeps temporaries, follows the arrays that it refers to, and outlives its model") {
  int scale = 1;
  PreparedRun prepared = compile_afresh("kernel k { param x; param s; output y = s * x }")
                             .prepare({.inputs = {{"x", Reals{1, 2}}, {"s", &scale, {}}}});
  scale = 3;
  CHECK(values_of(prepared.run(), "y") == Reals{3, 6});
  scale = 4;
  const Results kept = prepared.run();
  prepared = decay().prepare({});
  CHECK(values_of(kept, "y") == Reals{4, 8});
}

}  // namespace kernelc::testing
