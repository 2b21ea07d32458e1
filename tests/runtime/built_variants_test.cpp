#include <doctest/doctest.h>

#include <algorithm>

#include "compiler/compilation.hpp"
#include "tests/support/models.hpp"

namespace kernelc::testing {

TEST_CASE("a built module serves the variants that it holds, and says how to build the others") {
  using List = std::vector<std::string>;
  Compilation compilation("m.dsl", R"(
    model m {
      state x[2] = [1, 2]; state y = 0
      let total = sum(x)
      x' = [1, 1]; y' = 2
      solve { t1 = 1; method = euler; dt = 0.25 }
    })",
                          {});
  const std::vector<Variant> stored = {
      {.kept = List{"total", "x"}, .saves_at_times = true, .element_inputs = {"x[1]"}},
      {.kept = List{"x", "total", "t"}, .saves_at_times = true, .element_inputs = {"x[1]"}},
      {.kept = List{"y"}}};
  const BuiltModule module = compilation.build_module({}, stored);
  CHECK(module.variants.size() == 1);
  const Model plain = Model::restore(encode(module), {});
  CHECK(at(plain.with({.kept = List{"y"}}).run({}), "y") == 2);

  const Model model =
      Model::restore(plain.save(), {.variant = {.kept = List{"total"}, .saves_at_times = true}});
  CHECK(model.is_built());
  const RunResult run = model.run(Request().each(times_input, {0.5, 0}).shared("x[1]", 10));
  CHECK(at(run, "total", 0) == 12);
  CHECK(at(run, "total", 1) == 11);
  CHECK(std::ranges::count(run.results, "x", &NamedArray::name) == 0);
  const Model other = model.with({.kept = List{"x"}, .saves_at_times = true});
  CHECK(other.cache_use() == CacheUse::none);
  CHECK(at(other.run(Request().each(times_input, {0.5})), "x", 1) == 2.5);
  CHECK(at(other.with({}).run({}), "t") == 1);

  const auto check_lacks = [&](const Variant& variant, const char* advice) {
    CHECK_THROWS_WITH_AS(static_cast<void>(plain.with(variant)), doctest::Contains(advice), Error);
  };
  check_lacks({.saves_at_times = true}, "saves the states at given times\n  hint: build it with `--times`");
  check_lacks({.kept = List{"y", "total"}, .saves_at_times = true}, "`--times --keep total,y`");
  check_lacks({.kept = List{"total"}}, "keeps `total`\n  hint: build it with `--keep total`");
  check_lacks({.element_inputs = {"x[1]", "x[0]"}}, "`--sweep x[0] --sweep x[1]`");
  check_lacks({.element_inputs = {"x[2]"}}, "to `x[1]`");
  check_lacks({.is_for_replay = true}, "run the model's source");
}

}  // namespace kernelc::testing
