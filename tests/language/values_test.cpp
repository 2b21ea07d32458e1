#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "tests/support/models.hpp"
#include "tests/support/scratch_folder.hpp"

namespace kernelc::testing {

// In a file under values/, every bool output must be true. Its params are unknown to the compiler, so the
// checks are made at run time; those drawn at random make the lanes disagree.
TEST_CASE("each file under values/ holds, interpreted and on every instruction set") {
  Request request;
  request.count(37);
  const auto check_all = [](const RunResult& run) {
    for (const auto& [name, values] : run.results) {
      if (values.type() != DType::boolean && name != "status") continue;
      const auto flags = values.elements<std::uint8_t>();
      const std::string& output = name;
      CHECK_MESSAGE(std::ranges::count(flags, name == "status" ? 0 : 1) == std::ssize(flags), output);
    }
  };
  for (const std::filesystem::path& file :
       std::filesystem::directory_iterator(KERNELC_SOURCE_DIR "/tests/language/values")) {
    INFO(file.filename().string());
    const std::string source = read_whole(file);
    check_all(interpret(lower(source), request, best_isa()));
    for (const Isa isa : isas_here()) {
      INFO(info(isa).name);
      check_all(compile(source, {.isa = isa}).run(request));
    }
  }
}

TEST_CASE("a fault fails its own sample, whose outputs are shown as missing") {
  const Model model = compile(R"(
    fn spin(x) { var n: int = 0; while x > 0 { n += 1 }; return n }
    model m {
      param which: int
      param x = 0
      param big: int = 9223372036854775807
      state y = 1
      y' = 0
      output o = [1.5, 2.5][if which == 1 then 2 else if which == 2 then -1 else 0]
      output n = if which == 3 then big + 1 else if which == 4 then -big - 2 else if which == 5 then big * 2
                 else if which == 6 then 1 // (which - 6) else if which == 7 then 1 % (which - 7)
                 else if which == 8 then int(x / x) else if which == 9 then int(1e19 + x)
                 else if which == 10 then (-big - 1) // (9 - which) else if which == 11 then abs(-big - 1)
                 else spin(which - 11) + 7
      solve { t1 = 1 }
    })");
  const RunResult run = model.run(Request().each("which", {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}));
  CHECK(status_of(run, 0) == "ok");
  CHECK(at(run, "n", 0) == 7);
  for (std::size_t i = 1; i <= 11; ++i) CHECK_MESSAGE(status_of(run, i) == "invalid", i);
  CHECK(status_of(run, 12) == "max_steps");
  CHECK(std::isnan(at(run, "o", 1)));
  CHECK(std::isnan(at(run, "o", 3)));
  CHECK(at(run, "n", 3) == 0);
}

TEST_CASE("`max_steps` can raise the budget of a `while`, and the least of no ints is invalid") {
  const Model model = compile(R"(
    fn count(n) { var s = 0; while s < n { s += 1 }; return s }
    model m { param n; state y; y' = 0; output o = count(n) + min(i for i in 0..3 if i < n); solve { t1 = 0 } })");
  const RunResult run = model.run(Request().each("n", {1e6, 2e6, 2e6, 0}).each("max_steps", {1, 1, 2e6, 1}));
  CHECK(at(run, "o", 0) == 1e6);
  CHECK(status_of(run, 1) == "max_steps");
  CHECK(at(run, "o", 2) == 2e6);
  CHECK(status_of(run, 3) == "invalid");
}

TEST_CASE("hundreds of early returns, and long chains of ints, compile") {
  std::string source = "fn band(x) {\n";
  for (int i = 0; i < 300; ++i) source += fmt::format("if x < {0} {{ return {0} }}\n", i);
  source +=
      "return -1 }\nfn mix(k) { var n: int = k; for i in 0..60 { n = if n % 3 == 0 then n + 1 else n }; "
      "return n }\n";
  source += "model m { param k: int; state y; y' = 0; output o = [band(k), mix(k)]; solve { t1 = 0 } }";
  const RunResult run = compile(source).run(Request().shared("k", 270));
  CHECK(at(run, "o", 0) == 271);
  CHECK(at(run, "o", 1) == 271);
}

TEST_CASE("a literal is rounded once, to the precision in use") {
  // Just above halfway between two floats, but exactly halfway once it is a double.
  const RunResult run = compile("model m { state y = 1 + 1/2^24 + 1/2^60; y' = 0; solve { t1 = 0 } }",
                                {.precision = Precision::f32})
                            .run({});
  CHECK(run["y"].type() == DType::f32);
  CHECK(at(run, "y") == 1 + 0x1p-23);
}

}  // namespace kernelc::testing
