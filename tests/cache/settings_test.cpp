#include <doctest/doctest.h>

#include "cache/cache.hpp"
#include "tests/support/scoped_variable.hpp"

namespace kernelc::cache {
namespace {

std::string folder_with(const char* own, const char* xdg, const char* home) {
  const testing::ScopedVariable own_variable("KERNELC_CACHE_DIR", own);
  const testing::ScopedVariable xdg_variable("XDG_CACHE_HOME", xdg);
  const testing::ScopedVariable home_variable("HOME", home);
  return default_folder().value_or("none");
}

TEST_CASE("the most specific variable chooses the folder") {
  CHECK(folder_with("/own", "/xdg", "/home") == "/own");
  CHECK(folder_with(nullptr, "/xdg", "/home") == "/xdg/kernelc");
  CHECK(folder_with(nullptr, nullptr, "/home") == "/home/.cache/kernelc");
}

TEST_CASE("an empty variable, or a relative XDG_CACHE_HOME, counts as unset") {
  CHECK(folder_with("", "", "/home") == "/home/.cache/kernelc");
  CHECK(folder_with(nullptr, "relative", "/home") == "/home/.cache/kernelc");
}

TEST_CASE("with no home there is no folder") {
  CHECK(folder_with(nullptr, nullptr, nullptr) == "none");
  CHECK(folder_with(nullptr, nullptr, "") == "none");
}

TEST_CASE("the limit is a size, with or without a unit") {
  const auto limit_with = [](const char* text) {
    const testing::ScopedVariable limit("KERNELC_CACHE_LIMIT", text);
    return default_limit();
  };
  CHECK(limit_with(nullptr) == 512 << 20);
  CHECK(limit_with("1000") == 1000);
  CHECK(limit_with("2k") == 2048);
  CHECK(limit_with("1.5 GiB") == 3 << 29);
  CHECK(limit_with("1e30T") > 0);
  for (const char* junk : {"M", "-1", "nan", "2 Mice", "1,5G"})
    CHECK_THROWS_WITH(std::ignore = limit_with(junk), doctest::Contains("KERNELC_CACHE_LIMIT"));
}

}  // namespace
}  // namespace kernelc::cache
