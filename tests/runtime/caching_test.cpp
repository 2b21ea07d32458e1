#include <doctest/doctest.h>

#include "support/error.hpp"
#include "tests/support/models.hpp"
#include "tests/support/scratch_folder.hpp"

namespace kernelc::testing {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view two_models = R"(
  model a { state y = 1; y' = 0; solve { t1 = 1; dt = 1 } }
  model b { state y = 2; y' = cos(t); output top = max(y); solve { t1 = 0 } })";

}  // namespace

TEST_CASE("each model, precision and instruction set has its own entry") {
  const ScratchFolder folder;
  const fs::path file = folder.write("m.dsl", two_models);
  std::vector<LoadOptions> builds = {{.name = "b"}, {.name = "a", .precision = Precision::f32}};
  for (const Isa isa : isas_here()) builds.push_back({.name = "a", .isa = isa});
  for (const CacheUse expected : {CacheUse::miss, CacheUse::hit}) {
    for (LoadOptions options : builds) {
      options.cache_folder = folder.path() / "cache";
      const Model model = Model::load(file, options);
      CHECK(model.cache_use() == expected);
      CHECK(at(model.run({}), "y") == (options.name == "a" ? 1 : 2));
    }
  }
}

TEST_CASE("a copy elsewhere hits, and its warnings name the copy") {
  const ScratchFolder folder;
  const Model first = Model::load(folder.write("one.dsl", two_models),
                                  {.name = "b", .cache_folder = folder.path() / "cache"});
  const Model copy = Model::load(folder.write("two.dsl", two_models),
                                 {.name = "b", .cache_folder = folder.path() / "cache"});
  CHECK(copy.cache_use() == CacheUse::hit);
  std::string expected = first.warnings();
  CHECK(copy.warnings() == expected.replace(expected.find("one.dsl:3:"), 3, "two"));
}

TEST_CASE("a failed compile is not cached, and a cache that cannot be written costs only a warning") {
  const ScratchFolder folder;
  CHECK_THROWS_AS(
      Model::load(folder.write("bad.dsl", "model m { }"), {.cache_folder = folder.path() / "cache"}),
      CompileError);
  CHECK(!fs::exists(folder.path() / "cache"));
  const Model model = Model::load(folder.write("m.dsl", two_models),
                                  {.name = "a", .cache_folder = folder.write("a file", "") / "cache"});
  CHECK(model.warnings().find("not cached") != std::string::npos);
  CHECK(at(model.run({}), "y") == 1);
}

}  // namespace kernelc::testing
