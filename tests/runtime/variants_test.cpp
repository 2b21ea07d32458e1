#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <future>
#include <numbers>

#include "tests/support/eventful_model.hpp"
#include "tests/support/mixed_stiffness.hpp"
#include "tests/support/models.hpp"
#include "tests/support/scratch_folder.hpp"

namespace kernelc::testing {
namespace {

using Names = std::vector<std::string>;

constexpr double no_time = std::numeric_limits<double>::quiet_NaN();
constexpr const char* endless_decay = R"(
  model decay {
    param k = 1
    state y = 1
    let twice = 2 * y
    y' = -k * y
    output last = max(y)
  })";

doctest::Approx close_to(double value) { return doctest::Approx(value).epsilon(2e-5); }

Names result_names(const RunResult& run) {
  Names names;
  for (const NamedArray& result : run.results) names.push_back(result.name);
  return names;
}

bool have_same_bits(const Array& a, const Array& b) {
  return a.shape() == b.shape() && std::ranges::equal(a.bytes(), b.bytes());
}

/// NaN stands for itself.
void check_values(const RunResult& run, std::string_view name, const std::vector<double>& expected) {
  REQUIRE(run[name].size() == expected.size());
  for (std::size_t i = 0; i < expected.size(); ++i) {
    INFO(name, " at ", i, " is ", at(run, name, i));
    CHECK(
        (std::isnan(expected[i]) ? std::isnan(at(run, name, i)) : at(run, name, i) == close_to(expected[i])));
  }
}

void check_refusal(const Model& model, const Variant& variant, const char* cause) {
  CHECK_THROWS_WITH_AS(static_cast<void>(model.with(variant)), doctest::Contains(cause), Error);
}

}  // namespace

TEST_CASE("states are saved at times in any order, and a model with no `t1` ends at the farthest") {
  const Model plain = compile(endless_decay);
  CHECK_THROWS_WITH_AS(static_cast<void>(plain.run({})), doctest::Contains("needs an end time"), Omission);
  CHECK(at(plain.run(Request().shared("t1", 2)), "y") == close_to(std::exp(-2)));

  const Model model = plain.with({.saves_at_times = true});
  const double inf = std::numeric_limits<double>::infinity();
  const RunResult run = model.run(Request().each(times_input, {2, 0, no_time, 3, 2, -1, inf}));
  CHECK(result_names(run) == Names{"y", "last", "t.end", "accepted", "rejected", "status"});
  CHECK(run["y"].shape() == Shape{1, 7});
  check_values(run, "y", {std::exp(-2), 1, no_time, std::exp(-3), std::exp(-2), no_time, no_time});
  CHECK(at(run, "t.end") == 3);
  CHECK(at(run, "last") == close_to(std::exp(-3)));
  for (const ResultInfo& result : model.description().results)
    CHECK(is_saved_at_times(result, model.description()) == (result.name == "y"));

  const RunResult both_ways = model.run(Request().each(times_input, {1, 2, 4}).each("t0", {0, 3}));
  check_values(both_ways, "t.end", {4, 1});
  check_values(both_ways, "y", {std::exp(-1), std::exp(-2), std::exp(-4), std::exp(2), std::exp(1), no_time});
  check_values(model.run(Request().each(times_input, {1, 2}).shared("t1", 1.5)), "y",
               {std::exp(-1), no_time});
  const RunResult none = model.run(Request().each(times_input, {}).shared("t0", 5));
  CHECK(none["y"].shape() == Shape{1, 0});
  CHECK(at(none, "t.end") == 5);
}

TEST_CASE("saving gives the bits of `at`, and leaves those of the other results, in every mode") {
  std::string by_hand = eventful_model;
  by_hand.insert(by_hand.rfind('}'),
                 "\narray times[n]; output xs = x at times; output counts = bounces at times\n");
  const Model plain = compile(eventful_model);
  const Model model = plain.with({.kept = Names{"x", "bounces", "fastest"}, .saves_at_times = true});
  const std::vector<double> times = {0.3, 2.5, -1, 0, 1.1, 1.1, -2.9, 7};
  const RunResult expected = compile(by_hand).run(Request().each("times", times).count(70));
  const RunResult unsaved = plain.run({.samples = 70});
  for (const Mode mode : {Mode::persistent, Mode::graph, Mode::compacted, Mode::reordered}) {
    Request request;
    request.each(times_input, times).count(70).mode = mode;
    const RunResult run = model.run(request);
    CHECK(have_same_bits(run["x"], expected["xs"]));
    CHECK(have_same_bits(run["bounces"], expected["counts"]));
    CHECK(have_same_bits(run["t.end"], unsaved["t"]));
    for (const char* name : {"v", "path", "fastest", "by_kept", "accepted", "rejected", "status"})
      CHECK_MESSAGE(have_same_bits(run[name], unsaved[name]), name);
  }
}

TEST_CASE("samples that turn stiff are saved by the stiff program") {
  const Model plain = mixed_stiffness::model_with("auto");
  Request request;
  const RunResult unsaved = plain.run(mixed_stiffness::give_rows(request, 0, 8));
  const RunResult run = plain.with({.saves_at_times = true}).run(request.each(times_input, {3, 1}));
  CHECK(run.turned_stiff == 1);
  for (std::int64_t row = 0; row < 8; ++row) {
    CHECK(at(run, "y", 2 * row) == close_to(at(run, "a", row) * std::cos(3)));
    CHECK(at(run, "crossed", 2 * row) == close_to(std::numbers::pi / 2));
    CHECK(std::isnan(at(run, "crossed", 2 * row + 1)));
  }
  for (const char* name : {"accepted", "rejected", "by_a", "fitted"})
    CHECK_MESSAGE(have_same_bits(run[name], unsaved[name]), name);
}

TEST_CASE("every kind of `let` and var is kept, at times or at the end, and none fails a sample") {
  const Model plain = compile(R"(
    model m {
      param limit = 1000
      state u[40] = [i for i in 0..40]; state times = 0
      var is_late: bool = false
      let constant = 9.81
      let wave = exp(1i * times)
      let whole = int(times)
      let looked_up = [5, 6][int(t)]
      u' = -u; times' = 1
      at 1 { is_late = true }
      output kept = peak(times)
      let higher = kept + 1
      solve { t1 = 2.5; max_steps = int(limit); method = tsit5 }
    })",
                              {.precision = Precision::f32});
  const Names lets = {"constant", "wave", "whole", "looked_up", "higher"};
  CHECK(plain.description().lets == lets);
  Names all = lets;
  all.insert(all.end(), {"u", "times", "is_late"});

  const RunResult run =
      plain.with({.kept = all, .saves_at_times = true}).run(Request().each(times_input, {0.5, 2.25, 3}));
  CHECK(status_of(run) == "ok");
  CHECK(run["u"].shape() == Shape{1, 3, 40});
  CHECK(run["u"].type() == DType::f32);
  CHECK(at(run, "u", 79) == close_to(39 * std::exp(-2.25)));
  check_values(run, "times", {0.5, 2.25, no_time});
  check_values(run, "is_late", {0, 1, no_time});
  check_values(run, "constant", {9.81, 9.81, no_time});
  check_values(run, "whole", {0, 2, no_time});
  check_values(run, "looked_up", {5, no_time, no_time});
  check_values(run, "higher", {3.5});
  CHECK(complex_at(run, "wave", 1).imag() == close_to(std::sin(2.25)));

  const RunResult ends = plain.with({.kept = all}).run(Request().each("limit", {1000, 1}));
  CHECK(status_of(ends, 0) == "ok");
  CHECK(status_of(ends, 1) == "max_steps");
  CHECK(at(ends, "t") == 2.5);
  check_values(ends, "constant", {9.81, no_time});
  check_values(ends, "looked_up", {no_time, no_time});
  check_values(ends, "whole", {2, no_time});
}

TEST_CASE("an element overrules the default, the draw or the data of its whole, and nothing else") {
  const Model plain = compile(R"(
    model m {
      array table[2]
      param m[2, 3] = [[uniform(0, 1) for j in 0..3] for i in 0..2]
      param total = sum(m); param z[2]: complex = 1i
      state x[40] = [uniform(1, 2) for i in 0..40]
      var first = x[0]; var flags[2]: bool
      x' = -m[1, 2] * x
      output slope = diff(x[0], m)[1, 2]
      solve { t1 = 1; atol = 1e-9 + zeros(40); method = dopri5 }
    })");
  const Model model = plain.with({.element_inputs = {"x[0]", "m[1,2]", "z[1]", "flags[1]"}});
  CHECK(model.description().find_input("x[0]")->kind == InputInfo::Kind::initial_value);
  CHECK(model.description().find_input("z[1]")->type == DType::c128);
  Request request;
  request.shared("table", 0).count(2).keep = Names{"m", "total", "z", "x", "first", "flags", "slope"};
  const RunResult drawn = plain.run(request);
  CHECK(difference(drawn, model.run(request)) == "");

  request.each("m[1,2]", {0, 2}).shared("x[0]", 7).shared("z[1]", 4).each("flags[1]", {1, 0});
  const RunResult run = model.run(request);
  for (std::size_t i = 0; i < 12; ++i) CHECK((at(run, "m", i) == at(drawn, "m", i)) == (i % 6 != 5));
  CHECK(at(run, "total", 1) == close_to(at(drawn, "total", 1) - at(drawn, "m", 11) + 2));
  CHECK(at(run, "x", 40) == close_to(7 * std::exp(-2)));
  check_values(run, "first", {7, 7});
  check_values(run, "slope", {-7, -7 * std::exp(-2)});
  check_values(run, "flags", {0, 1, 0, 0});
  CHECK(complex_at(run, "z", 0) == std::complex(0.0, 1.0));
  CHECK(complex_at(run, "z", 1) == std::complex(4.0, 0.0));
  check_values(model.run(request.shared("m", 3)), "total", {15, 17});

  check_refusal(plain, {.element_inputs = {"totl[0]"}}, "has no input `totl`; did you mean `total`?");
  check_refusal(plain, {.element_inputs = {"total[0]"}}, "`total` is a scalar");
  check_refusal(plain, {.element_inputs = {"table[0]"}}, "`table` is an `array`");
  check_refusal(plain, {.element_inputs = {"atol[0]"}}, "`atol` is a key of `solve`");
  for (const char* element :
       {"m[2,0]", "m[0]", "m[0,-1]", "m[0,0,0]", "m", "m[", "m[0,99999999999999999999]"})
    check_refusal(plain, {.element_inputs = {element}}, "go from `m[0,0]` to `m[1,2]`");
}

TEST_CASE("a kernel keeps its `let`s and `var`s and takes elements, but has no times") {
  const char* source = R"(
    kernel k {
      array data[n]
      param p[2] = [3, 4]
      let length = hypot(p[0], p[1])
      let doubled = 2 * data
      var rest = length
      while rest > 1 { rest /= 2 }
      output y = sum(doubled) * rest
    })";
  const Variant variant{.kept = Names{"length", "rest"}, .element_inputs = {"p[0]"}};
  const Model model = Model::compile(source, {.variant = variant});
  const RunResult run = model.run(Request().each("data", {1, 2, 5}).each("p[0]", {3, 0}));
  check_values(run, "length", {5, 4});
  check_values(run, "rest", {0.625, 1});
  check_values(run, "y", {10, 16});

  check_refusal(model, {.saves_at_times = true}, "`k` is a kernel, which has no time");
  check_values(model.with({.kept = Names{"doubled"}}).run(Request().each("data", {1, 2, 5})), "doubled",
               {2, 4, 10});
  CHECK_THROWS_WITH_AS(Model::compile(source, {.variant = {.saves_at_times = true}}),
                       doctest::Contains("is a kernel"), Error);
  CHECK_THROWS_WITH_AS(Model::compile(source, {.variant = {.element_inputs = {"p[2]"}}}),
                       doctest::Contains("to `p[1]`"), Error);
}

TEST_CASE("a variant is compiled once, from the source as it was read, whatever else is named") {
  const ScratchFolder folder;
  const std::filesystem::path file = folder.write("m.dsl", endless_decay);
  LoadOptions options{.isa = isas_here().back(),
                      .cache_folder = folder.path() / "cache",
                      .variant = {.kept = Names{"y", "status", "twice"}, .saves_at_times = true}};
  const Model first = Model::load(file, options);
  CHECK(first.variant() == Variant{.kept = Names{"twice", "y"}, .saves_at_times = true});
  options.variant.kept = Names{"twice", "nothing", "y", "y", "t.end"};
  CHECK(Model::load(file, options).cache_use() == CacheUse::hit);

  folder.write("m.dsl", "changed");
  const Model plain = first.with({.kept = Names{"y", "last", "k"}});
  CHECK(plain.variant() == Variant{});
  CHECK(plain.cache_use() == CacheUse::miss);
  CHECK(plain.isa() == first.isa());
  CHECK(plain.warnings() == first.warnings());
  CHECK(plain.warnings().find("extreme-of-one") != std::string::npos);
  CHECK(&plain.with({}).description() == &plain.description());
  CHECK(
      Model::restore(first.save(), {.isa = options.isa, .cache_folder = options.cache_folder}).cache_use() ==
      CacheUse::hit);

  const Model again = plain.with(options.variant);
  CHECK(again.cache_use() == CacheUse::hit);
  CHECK(&again.description() == &first.description());
  check_values(again.run(Request().each(times_input, {1})), "twice", {2 * std::exp(-1)});

  const auto saving = [&](const std::optional<Names>& kept) {
    return std::async(std::launch::async, [&, kept] { return plain.with({kept, true}); });
  };
  auto by_default = saving(std::nullopt);
  auto by_name = saving(Names{"y"});
  CHECK(&by_default.get().description() == &by_name.get().description());
}

}  // namespace kernelc::testing
