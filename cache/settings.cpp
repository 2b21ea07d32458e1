// What the environment says of the cache.

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>

#include "cache/cache.hpp"
#include "support/error.hpp"

namespace kernelc::cache {
namespace {

namespace fs = std::filesystem;

std::optional<std::string_view> variable(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

/// Of nothing, `K`, `MB`, `GiB` and the like. All are powers of 1024.
std::optional<double> bytes_in_unit(std::string_view unit) {
  if (unit.starts_with(' ')) unit.remove_prefix(1);
  if (unit.empty() || unit == "B") return 1;
  const std::size_t letter = std::string_view("KkMmGgTt").find(unit[0]);
  unit.remove_prefix(1);
  if (letter == std::string_view::npos || (!unit.empty() && unit != "B" && unit != "iB")) return std::nullopt;
  return static_cast<double>(std::int64_t{1024} << (10 * (letter / 2)));
}

}  // namespace

std::optional<fs::path> default_folder() {
  if (const auto chosen = variable("KERNELC_CACHE_DIR")) return *chosen;
  // The XDG specification says to ignore a relative path.
  if (const auto base = variable("XDG_CACHE_HOME"); base && base->starts_with('/'))
    return fs::path(*base) / "kernelc";
  if (const auto home = variable("HOME")) return fs::path(*home) / ".cache/kernelc";
  return std::nullopt;
}

std::int64_t default_limit() {
  const std::string_view text = variable("KERNELC_CACHE_LIMIT").value_or("512M");
  double count = -1;
  const std::optional<double> unit =
      bytes_in_unit({std::from_chars(text.begin(), text.end(), count).ptr, text.end()});
  if (!unit || !(count >= 0))
    throw Error(fmt::format("KERNELC_CACHE_LIMIT: expected a size such as 200M or 2G, but got `{}`", text));
  return static_cast<std::int64_t>(std::min(count * *unit, 0x1p62));
}

}  // namespace kernelc::cache
