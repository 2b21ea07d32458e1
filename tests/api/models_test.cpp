#include <cmath>

#include "tests/api/fixtures.hpp"
#include "tests/support/scoped_variable.hpp"
#include "tests/support/scratch_folder.hpp"

namespace kernelc::testing {
namespace {

namespace fs = std::filesystem;

fs::path write_helper(const ScratchFolder& folder, const std::string& script) {
  const fs::path helper = folder.write("helper", "#!/bin/sh\n" + script + '\n');
  permissions(helper, fs::perms::owner_all);
  return helper;
}

}  // namespace

TEST_CASE("a model lists its inputs and results") {
  const Model model = compile(
      "kernel a { output y = 1 }\nkernel b { array c[n, 3]; param on: bool = true; output z = complex(n, 1) "
      "}",
      {.name = "b", .precision = Precision::f32, .cache_folder = ""});
  CHECK(model.name() == "b");
  const auto named = [](std::span<const kernelc_variable> variables, std::string_view name) {
    return *std::ranges::find(variables, name, &kernelc_variable::name);
  };
  const kernelc_variable table = named(model.inputs(), "c");
  CHECK(Shape(table.shape, table.shape + table.rank) == Shape{-1, 3});
  CHECK((table.type == KERNELC_F32 && table.is_array && table.is_required));
  CHECK(named(model.inputs(), "on").type == type_of<bool>);
  CHECK(!named(model.inputs(), "on").is_required);
  CHECK(named(model.results(), "z").type == type_of<std::complex<float>>);
  CHECK(named(decay().inputs(), "solve.t1").alias == std::string_view("t1"));
}

TEST_CASE("faults come back as exceptions, which do not speak of the command line") {
  CHECK_THROWS_WITH_AS(compile_afresh("kernel k {\n output y = nope }"), Contains("<text>:2:13: error"),
                       CompileError);
  CHECK_THROWS_WITH_AS((void)load("/no/such.dsl"), Contains("No such file"), Error);
  CHECK_THROWS_WITH_AS((void)compile(decay_source, {.isa = "mmx"}), Contains("no instruction set"), Error);
  CHECK_THROWS_WITH_AS((void)compile_afresh("kernel k { param x; output y = x }").run(),
                       "`k` has no default for `x`", Error);
}

TEST_CASE("seed, first and the number of samples reach the run") {
  const std::vector<double> drawn = values_of(decay().run({.samples = 5, .seed = 3}), "k");
  CHECK(values_of(decay().run({.seed = 3, .first = 4}), "k") == std::vector{drawn[4]});
  CHECK(values_of(decay().run({.samples = 5}), "k") != drawn);
  CHECK(decay().run({.samples = 0}).samples() == 0);
  CHECK(decay().run({.keep = std::vector<std::string>()}).all().size() == 1);
  CHECK(decay().run({.mode = Mode::compacted}).report().mode == std::string_view("compacted"));
}

TEST_CASE("a saved model needs none of its files") {
  std::string saved;
  {
    const ScratchFolder folder;
    folder.write("parts/base.dsl", "const base = 5.5");
    folder.write("parts/twice.dsl", "import \"base.dsl\"\nfn twice(x) = 2 * x + base");
    const fs::path file = folder.write("m.dsl",
                                       "import \"parts/twice.dsl\"\nimport \"parts/base.dsl\"\n"
                                       "kernel a { output y = 0 }\nkernel b { output y = twice(base) }");
    saved = load(file, {.name = "b", .precision = Precision::f32, .cache_folder = ""}).save();
  }
  CHECK(values_of<float>(restore(saved, {.cache_folder = ""}).run(), "y") == std::vector{16.5F});
  saved[saved.size() / 2] ^= 1;
  CHECK_THROWS_WITH_AS((void)restore(saved), Contains("is damaged"), Error);
}

TEST_CASE("a warm start needs no helper, and a cold one survives any fault of it") {
  const ScratchFolder folder;
  const Options options = {.cache_folder = folder.path() / "cache"};
  CHECK(compile(decay_source, options).description().cache == std::string_view("miss"));

  const ScopedVariable chosen("KERNELC_COMPILE_HELPER", (folder.path() / "helper").c_str());
  const Model warm = compile(decay_source, options);
  CHECK(std::abs(values_of(warm.run({.inputs = {{"k", 1}}}), "x")[0] - std::exp(-1.0)) < 1e-9);

  CHECK_THROWS_WITH_AS(compile_afresh(decay_source), Contains("cannot find the compile helper"), Error);
  write_helper(folder, "kill -SEGV $$");
  CHECK_THROWS_WITH_AS(compile_afresh(decay_source), Contains("died of signal 11"), Error);
  write_helper(folder, "exec sleep 1000");
  const ScopedVariable timeout("KERNELC_COMPILE_TIMEOUT", "0.1");
  CHECK_THROWS_WITH_AS(compile_afresh(decay_source), Contains("was stopped"), Error);
}

TEST_CASE("what a broken helper writes is not cached") {
  const ScratchFolder folder;
  const Options options = {.cache_folder = folder.path() / "cache"};
  {
    const ScopedVariable chosen("KERNELC_COMPILE_HELPER", write_helper(folder, "echo nonsense").c_str());
    CHECK_THROWS_AS((void)compile(decay_source, options), Error);
  }
  CHECK(compile(decay_source, options).description().cache == std::string_view("miss"));
}

TEST_CASE("a compile can be cancelled") {
  const ScratchFolder folder;
  const ScopedVariable chosen("KERNELC_COMPILE_HELPER", write_helper(folder, "exec sleep 1000").c_str());
  std::stop_source source;
  source.request_stop();
  CHECK_THROWS_AS((void)compile(decay_source, {.cache_folder = "", .stop = source.get_token()}), Cancelled);
}

TEST_CASE("a gradient goes to the caller's room, or to the results") {
  const Model model = compile_afresh("kernel k { param a; param x; output y = a * x^2 }");
  const std::vector<double> x = {1, 2, 3};
  const std::vector<double> weights = {1, 10, 100};
  std::vector<double> by_x(3);
  const Results results = model.vjp(
      {.inputs = {{"a", 2.0}, {"x", x}}, .outputs = {{"x", by_x}}, .keep = {{"a"}}}, {{"y", weights}});
  CHECK(values_of(results, "a") == std::vector{941.0});
  CHECK(by_x == std::vector<double>{4, 80, 1200});
}

}  // namespace kernelc::testing
