#include <doctest/doctest.h>
#include <fmt/format.h>

#include <array>
#include <cstdlib>
#include <random>
#include <set>

#include "tests/fuzz/mutants.hpp"
#include "tests/fuzz/targets.hpp"
#include "tests/support/long_check.hpp"
#include "tests/support/scratch_folder.hpp"

namespace kernelc::fuzz {
namespace {

namespace fs = std::filesystem;

struct Target {
  std::string name;
  bool (*read)(std::string_view);
  int mutants;  ///< of each seed
};

const std::array targets = {Target{"dsl", try_dsl, 50}, Target{"csv", try_csv, 1000},
                            Target{"npy", try_npy, 1000}, Target{"description", try_description, 1000}};

std::set<fs::path> files_of(const char* kind, const Target& target) {
  std::error_code has_none;
  return {fs::directory_iterator(fs::path(KERNELC_SOURCE_DIR "/tests/fuzz") / kind / target.name, has_none),
          fs::directory_iterator()};
}

}  // namespace

TEST_CASE("what once broke a parser is now taken or refused") {
  for (const Target& target : targets) {
    for (const fs::path& file : files_of("finds", target)) {
      INFO(file.string());
      CHECK_NOTHROW(target.read(testing::read_whole(file)));
    }
  }
}

TEST_CASE("each seed is taken, and each of its mutants is taken or refused") {
  std::mt19937 random(1);
  for (const Target& target : targets) {
    REQUIRE(!files_of("seeds", target).empty());
    for (const fs::path& file : files_of("seeds", target)) {
      INFO(file.string());
      const std::string seed = testing::read_whole(file);
      CHECK(target.read(seed));
      for (int i = 0; i < target.mutants / (testing::is_long_check() ? 1 : 4); ++i) {
        const std::string mutant = mutate_bytes(seed, random);
        INFO(fmt::format("{:?}", mutant));
        CHECK_NOTHROW(target.read(mutant));
      }
    }
  }
}

TEST_CASE("a program that is changed word by word is compiled or refused") {
  const char* const asked = std::getenv("KERNELC_TEST_SEEDS");
  for (int seed = 0; seed < (asked != nullptr ? std::stoi(asked) : 1); ++seed) {
    std::mt19937 random(seed);
    for (const fs::path& file : files_of("seeds", targets[0])) {
      std::string source = testing::read_whole(file);
      for (int change = 0; change < 25; ++change) {
        const std::string mutant = mutate_source(source, random);
        INFO(mutant);
        bool is_taken = false;
        CHECK_NOTHROW(is_taken = try_dsl(mutant));
        if (is_taken) source = mutant;
      }
    }
  }
}

}  // namespace kernelc::fuzz
