#include "runtime/prepared_run.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>

#include "support/error.hpp"
#include "tests/support/diverging_kernels.hpp"
#include "tests/support/diverging_models.hpp"

namespace kernelc::testing {
namespace {

Array reals(const Shape& shape, const std::vector<double>& values) {
  Array array(DType::f64, shape);
  std::ranges::copy(values, array.elements<double>().begin());
  return array;
}

void check_repeats(const Model& model, RunRequest request) {
  for (const Mode mode : all_modes) {
    for (const std::int64_t samples : {0, 5, 1001}) {
      INFO(name_of(mode), " with ", samples, " samples");
      request.mode = mode;
      request.samples = samples;
      request.threads = 3;
      const RunResult expected = model.run(request);
      PreparedRun prepared = model.prepare(request);
      for (int turn = 0; turn < 4; ++turn) {
        const RunResult& run = prepared.run();
        CHECK(difference(run, expected) == "");
        CHECK(run.steps == expected.steps);
        CHECK(run.status_counts == expected.status_counts);
        // So that the next run cannot pass by doing nothing.
        for (const NamedArray& result : run.results)
          std::ranges::fill(const_cast<Array&>(result.values).bytes(), std::byte{1});
      }
    }
  }
}

}  // namespace

TEST_CASE("each run of a prepared request gives what a single run does") {
  check_repeats(compile(diverging_models[1]), {});
  Request request;
  with_weights(request);
  for (const char* source : diverging_kernels) check_repeats(compile(source), request);
}

TEST_CASE("a prepared run sees new values, whether or not they are converted, and outlives its model") {
  for (const Precision precision : {Precision::f64, Precision::f32}) {
    Array table = reals({2}, {10, 20});
    Array scale = reals({}, {4});
    Array index = reals({2}, {0, 1});
    PreparedRun prepared =
        compile("kernel k { array a[n]; param s; param i: int; output y = sqrt(s) * a[i] + sum(a) }",
                {.precision = precision})
            .prepare({.inputs = {{"a", table}, {"s", scale}, {"i", index}}});
    table.elements<double>()[1] = 30;
    const RunResult& run = prepared.run();
    CHECK(at(run, "y", 1) == 100);

    scale.elements<double>()[0] = 9;
    index.elements<double>()[0] = 2;
    CHECK(&prepared.run() == &run);
    CHECK(at(run, "y", 1) == 130);
    CHECK(run.status_counts[static_cast<int>(Status::invalid)] == 1);

    index.elements<double>()[0] = 0.5;
    CHECK_THROWS_WITH_AS(prepared.run(), doctest::Contains("whole numbers"), Error);
    index.elements<double>()[0] = 0;
    CHECK(prepared.run().status_counts[static_cast<int>(Status::ok)] == 2);
    CHECK(at(run, "y", 0) == 70);
  }
}

TEST_CASE("a spline follows its box, unless the request says that it is fixed") {
  const Model model = compile("kernel k { array box[n]; param x = 1; output y = spline(box, [x], 3) }");
  Array box = reals({3}, {0, 2, 3});
  PreparedRun prepared = model.prepare({.inputs = {{"box", box}}});
  PreparedRun fixed = model.prepare({.inputs = {{"box", box}}, .fixed_tables = true});
  box.elements<double>()[1] = 1;
  CHECK(std::abs(at(prepared.run(), "y") - 1) < 1e-14);
  CHECK(std::abs(at(fixed.run(), "y") - 2) < 1e-14);
}

TEST_CASE("a table follows its arrays, in its values, its length and the check of its knots") {
  for (const Precision precision : {Precision::f64, Precision::f32}) {
    const Model model = compile(R"(kernel k {
      array xs[n]; array ys[n]; array used[1]: int; array other[m]; param x = 2.5
      output y = interp(x, xs[..used[0]], 2 * ys[..used[0]]) + other[0] })",
                                {.precision = precision});
    // Beside a large array, fitting again costs less than looking for a change.
    for (const std::int64_t others : {1, 100'000}) {
      Array xs = reals({3}, {0, 2, 3});
      Array ys = reals({3}, {0, 4, 5});
      Array used = reals({1}, {2});
      const Array other = reals({others}, std::vector<double>(others));
      PreparedRun prepared =
          model.prepare({.inputs = {{"xs", xs}, {"ys", ys}, {"used", used}, {"other", other}}});
      CHECK(at(prepared.run(), "y") == 8);
      used.elements<double>()[0] = 3;
      CHECK(at(prepared.run(), "y") == 9);
      ys.elements<double>()[2] = 8;
      CHECK(at(prepared.run(), "y") == 12);
      xs.elements<double>()[2] = 1;
      CHECK_THROWS_WITH_AS(prepared.run(), doctest::Contains("increase"), Error);
      xs.elements<double>()[2] = 4;
      CHECK(at(prepared.run(), "y") == 10);
    }
  }
}

TEST_CASE("knots that are shared params are checked at every run") {
  const Model model = compile("kernel k { param xs[3]; param x = 1; output y = interp(x, xs, [0, 4, 5]) }");
  Array knots = reals({3}, {0, 2, 3});
  const RunRequest request{.inputs = {{"xs", knots}}};
  PreparedRun prepared = model.prepare(request);
  CHECK(at(prepared.run(), "y") == 2);
  knots.elements<double>()[1] = 5;
  CHECK_THROWS_WITH_AS(prepared.run(), doctest::Contains("increase"), Error);
  CHECK_THROWS_WITH_AS((void)model.prepare(request), doctest::Contains("increase"), Error);
  knots.elements<double>()[1] = 1;
  CHECK(at(prepared.run(), "y") == 4);
}

TEST_CASE("a small batch runs on the calling thread, and a large one does not") {
  const Model model = compile("kernel k { param x = uniform(0, 1); output y = sin(x) }");
  PreparedRun small = model.prepare({.samples = 40, .threads = 8});
  // A run that the system interrupts looks long, so not every one can be required to.
  int alone = 0;
  for (int run = 0; run < 1000; ++run) alone += small.run().threads == 1 ? 1 : 0;
  CHECK(alone > 0);
  CHECK(model.run({.samples = 2'000'000, .threads = 2}).threads == 2);
}

}  // namespace kernelc::testing
