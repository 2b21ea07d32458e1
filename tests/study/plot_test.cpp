#include "study/plot/plot.hpp"

#include <numeric>
#include <random>

#include "study/plot/raster.hpp"
#include "study/plot/result_lookup.hpp"
#include "study/usage_error.hpp"
#include "tests/study/made_up_run.hpp"

namespace kernelc::study {
namespace {

using namespace testing;

Times first_whole_times(std::int64_t count) {
  Times times{"t", Reals(count)};
  std::iota(times.values.begin(), times.values.end(), 0);
  return times;
}

std::string picture_of(const MadeUpRun& run, const PlotChoice& choice, std::int64_t batch_rows,
                       const std::map<std::string, Times>& times = {}) {
  Plot plot({.name = "demo"}, {.samples = run.samples}, run.columns, times, choice);
  Summary summary(run.columns, run.samples, plot.described());
  run.for_each_batch(batch_rows, [&](const Batch& batch) {
    summary.take(batch);
    plot.take(batch);
  });
  summary.finish();
  return plot.svg(summary);
}

TEST_CASE("a graph is split at the colon outside brackets") {
  const Graph graph = parse_graph("p[10:,1] : initial.x[0]");
  CHECK(Names{graph.y, graph.x} == Names{"p[10:,1]", "initial.x[0]"});
  CHECK(names_needed(graph) == Names{"p", "initial.x"});
  CHECK(names_needed(parse_graph("z[:].im:z.re")) == Names{"z"});
  for (const char* text : {"x", "x:", ":x", "a:b:c", "p[:,1]", "p[0:x"})
    check_mentions(refusal<UsageError>([&] { return parse_graph(text); }), "is not Y:X");
}

TEST_CASE("the sides of a graph are found as NumPy would index them") {
  const std::vector<Column> columns = {{"p", DType::f64, {4, 2}}, {"r", DType::f64, {3, 2}},
                                       {"x[0]", DType::f64, {3}}, {"t.end", DType::f64, {}},
                                       {"z", DType::c128, {}},    {"status", DType::u8, {}}};
  const std::map<std::string, Times> times = {{"r", {"t", {5, 6, 7}}}, {"x[0]", {"t", {5, 6, 7}}}};
  const Description model;
  const ResultLookup lookup(model, columns, times);
  CHECK(lookup.find("p[:,1]").positions == Ints{1, 3, 5, 7});
  CHECK(lookup.find("p[1::2, -2]").positions == Ints{2, 6});
  CHECK(lookup.find("p[..,1]").positions == Ints{1, 3, 5, 7});
  CHECK(lookup.find("p[1..3, 0]").positions == Ints{2, 4});
  CHECK(lookup.find("p[-1]").positions == Ints{6, 7});
  CHECK(lookup.find("p[-99:1]").shape == Shape{1, 2});
  CHECK(lookup.find("r[1]").positions == Ints{1, 3, 5});
  CHECK(lookup.find("r[1,:]").positions == Ints{2, 3});
  CHECK(lookup.find("x[0]").column == 2);
  CHECK(Names{lookup.find("z").title(), lookup.find("z.im").title()} == Names{"abs(z)", "z.im"});
  CHECK(lookup.find(parse_graph("x[0][1:]:t")).x.numbers == Reals{6, 7});
  CHECK(lookup.find(parse_graph("x[0][1:]:t[:2]")).x.positions == Ints{0, 1});

  for (const auto& [graph, fault] :
       {std::pair("p:t.ent", "no result `t.ent`; did you mean `t.end`?"),
        {"p:x[0]", "(4, 2) in each sample and `x[0]` has (3,), which do not pair"},
        {"p[:,2]:z", "the index 2 is out of range"},
        {"z[0]:z", "too many indices"},
        {"p.re:z", "`p` is not complex"},
        {"status:z", "is text"},
        {"p:t", "no result `t`"}}) {
    const Graph sides = parse_graph(graph);
    check_mentions(refusal([&] { return lookup.find(sides); }), fault);
  }
}

TEST_CASE("a raster has each point in its own cell, in whatever order they come") {
  for (const Reals& values : {Reals{1, 1.001, -3, 1000, 1.001}, Reals{0, -1e-320, 1e308, -1e308, 5},
                              Reals{1e9, 1e9 + 1e-6, 1e9 + 3e-6}, Reals{7, 7}}) {
    const auto cells_after = [&](const Reals& all, std::size_t at_a_time) {
      Raster raster;
      for (std::size_t i = 0; i < all.size(); i += at_a_time)
        raster.add(std::span(all).subspan(i, at_a_time), Reals(at_a_time));
      Reals middles;
      raster.for_each_cell([&](std::int64_t column, std::int64_t, std::uint32_t count) {
        middles.insert(middles.end(), count, raster.across().middle(column));
      });
      return middles;
    };
    Reals sorted = values;
    std::ranges::sort(sorted);
    const Reals middles = cells_after(values, 1);
    CHECK(middles == cells_after(sorted, sorted.size()));
    REQUIRE(middles.size() == sorted.size());
    // Over half of the 2,048 columns are in use, and a point is within half a column of its middle.
    for (std::size_t i = 0; i < sorted.size(); ++i)
      CHECK(std::abs(middles[i] - sorted[i]) <= sorted.back() / 2046 - sorted.front() / 2046);
  }
}

TEST_CASE("no picture depends on where the batches are cut, or grows large") {
  for (const std::int64_t samples : {3, 40}) {
    MadeUpRun run(samples);
    std::mt19937 random(1);
    const auto noise = [&](std::int64_t sample, std::int64_t) {
      return std::normal_distribution<double>(0, 1 + static_cast<double>(sample))(random);
    };
    run.add("x", {4000}, noise);
    run.add("v", {4000}, noise);
    run.fail(1);
    const std::map<std::string, Times> times = {{"x", first_whole_times(4000)}};
    for (const PlotChoice& choice : {PlotChoice{.graphs = {{"v", "x"}}}, PlotChoice{.results = Names{"x"}}}) {
      const std::string picture = picture_of(run, choice, samples, times);
      CHECK(picture.size() < 250'000);
      CHECK((picture == picture_of(run, choice, 2, times)));
    }
  }
}

TEST_CASE("a result with no values is named, and stops nothing") {
  const std::vector<Column> columns = {
      {"y", DType::f64, {0}}, {"x", DType::f64, {}}, {"status", DType::u8, {}}};
  const auto plot = [&](const PlotChoice& choice) {
    return Plot({}, {}, columns, {{"y", {"t", {}}}}, choice);
  };
  CHECK(!plot({}).nothing_to_draw());
  CHECK(plot({}).warning() == "`y` has no values to draw");
  check_mentions(plot({.results = Names{"y", "status"}}).nothing_to_draw().value(), "`y` has no values");
  check_mentions(plot({.graphs = {{"y", "t"}}}).nothing_to_draw().value(), "`y` has no values");
}

TEST_CASE("a result that is NaN throughout gives its room to the next, wherever the batches are cut") {
  MadeUpRun run(20);
  run.add("never", {}, [](std::int64_t, std::int64_t) { return NAN; });
  run.add("late", {}, [](std::int64_t sample, std::int64_t) { return sample == 19 ? 1 : NAN; });
  run.add("y", {7}, [](std::int64_t sample, std::int64_t) { return static_cast<double>(sample); });
  const std::string picture = picture_of(run, {}, 20);
  for (const char* text : {"`never` is NaN throughout; 2 graphs left out", ">late<", ">y[4]<"})
    check_mentions(picture, text);
  for (const char* text : {">never<", ">y[5]<", "--keep"}) CHECK(picture.find(text) == std::string::npos);
  CHECK((picture == picture_of(run, {}, 3)));
  check_mentions(picture_of(run, {.results = Names{"never"}}, 20), ">never<");
}

TEST_CASE("an axis has three to eight ticks") {
  for (int start = -80; start < 0; start += 7) {
    for (int length = 10; length < 200; ++length) {
      const std::size_t ticks = Axis("x", start, start + length).ticks().size();
      REQUIRE((ticks >= 3 && ticks <= 8));
    }
  }
}

TEST_CASE("a name stays text, and leaves the picture well-formed") {
  MadeUpRun run(2);
  run.add("<b>&\xFF\uFFFF\n", {},
          [](std::int64_t sample, std::int64_t) { return static_cast<double>(sample); });
  const std::string picture = picture_of(run, {}, 2);
  check_mentions(picture, ">&#60;b&#62;&#38;\uFFFD\uFFFD <");
  for (const char* shared_by_a_page : {" id=", "<style", " class="})
    CHECK(picture.find(shared_by_a_page) == std::string::npos);
}

}  // namespace
}  // namespace kernelc::study
