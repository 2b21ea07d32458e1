#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <random>
#include <set>

#include "tests/fuzz/targets.hpp"
#include "tests/support/scratch_folder.hpp"

namespace kernelc::fuzz {
namespace {

namespace fs = std::filesystem;

struct Target {
  std::string name;
  bool (*read)(std::string_view);
  int mutants;  ///< of each seed
};

const std::array targets = {Target{"dsl", try_dsl, 150}, Target{"csv", try_csv, 1000},
                            Target{"npy", try_npy, 1000}, Target{"description", try_description, 1000}};

std::set<fs::path> files_of(const char* kind, const Target& target) {
  std::error_code has_none;
  return {fs::directory_iterator(fs::path(KERNELC_SOURCE_DIR "/tests/fuzz") / kind / target.name, has_none),
          fs::directory_iterator()};
}

std::string mutate(std::string bytes, std::mt19937& random) {
  constexpr std::array extremes = {"0",  "-1", "1e308", "9223372036854775807", "nan", "[]",
                                   "\"", "\n", "\xff"};
  const std::size_t place = random() % bytes.size();
  const std::size_t length = 1 + random() % 8;
  switch (random() % 5) {
    case 0: return bytes.substr(0, place);
    case 1: return bytes.erase(place, length);
    case 2: return bytes.insert(place, bytes.substr(random() % bytes.size(), length));
    case 3:
      return bytes.replace(std::min(bytes.find_first_of("0123456789", place), bytes.size()), 1,
                           extremes.at(random() % extremes.size()));
    default: return bytes.replace(place, 1, 1, static_cast<char>(bytes[place] ^ (1 << random() % 8)));
  }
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
      for (int i = 0; i < target.mutants; ++i) {
        const std::string mutant = mutate(seed, random);
        INFO(fmt::format("{:?}", mutant));
        CHECK_NOTHROW(target.read(mutant));
      }
    }
  }
}

}  // namespace kernelc::fuzz
