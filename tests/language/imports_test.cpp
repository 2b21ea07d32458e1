#include <doctest/doctest.h>

#include "support/error.hpp"
#include "tests/support/models.hpp"
#include "tests/support/scratch_folder.hpp"

namespace kernelc::testing {
namespace {

constexpr std::string_view ending = "\nmodel m { state y = value; y' = 0; solve { t1 = 0 } }";

double value_in(const ScratchFolder& folder, const std::string& lines) {
  return at(Model::load(folder.write("main.dsl", lines + std::string(ending)), {}).run({}), "y");
}

}  // namespace

TEST_CASE("paths start from the importing file, and a file imported twice is read once") {
  const ScratchFolder folder;
  folder.write("lib/base.dsl", "const base = 10");
  folder.write("lib/left.dsl", "import \"base.dsl\"\nconst left = base + 1");
  folder.write("lib/right.dsl",
               "import \"../lib/base.dsl\"\nfn right(x) = base * x\nmodel other { state y; y' = 0; solve { "
               "t1 = 0 } }");
  CHECK(value_in(folder,
                 "import \"lib/left.dsl\"\nimport \"lib/right.dsl\"\nconst value = right(left) + base") ==
        120);
}

TEST_CASE("what the importer hides stays as it was for the imported file") {
  const ScratchFolder folder;
  folder.write("lib.dsl", "fn length(x) = norm(x)");
  CHECK(value_in(folder, "fn norm(x) = 100\nimport \"lib.dsl\"\nconst value = length([3, 4]) + norm(0)") ==
        105);
}

TEST_CASE("cycles, clashes and errors in imported files are reported where they are") {
  const ScratchFolder folder;
  folder.write("cycle.dsl", "\nimport \"main.dsl\"");
  folder.write("one.dsl", "const value = 1");
  folder.write("two.dsl", "const value = 2");
  folder.write("bad.dsl", "\n\nconst value = oops");
  CHECK_THROWS_WITH_AS(value_in(folder, "import \"cycle.dsl\""),
                       doctest::Contains("cycle.dsl:2:8: error: `main.dsl` imports itself"), CompileError);
  CHECK_THROWS_WITH_AS(value_in(folder, "import \"one.dsl\"\nimport \"two.dsl\""),
                       doctest::Contains("could be the one at"), CompileError);
  CHECK_THROWS_WITH_AS(value_in(folder, "import \"one.dsl\"\nconst value = 3"),
                       doctest::Contains("declared twice"), CompileError);
  CHECK_THROWS_WITH_AS(value_in(folder, "import \"bad.dsl\""), doctest::Contains("bad.dsl:3:15: error"),
                       CompileError);
}

}  // namespace kernelc::testing
