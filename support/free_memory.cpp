#include "support/free_memory.hpp"

#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <limits>
#include <map>
#include <sstream>

#include "support/cgroups.hpp"
#include "support/plain_stream.hpp"

namespace kernelc {
namespace {

constexpr double unlimited = std::numeric_limits<double>::infinity();
constexpr double kibibyte = 1024;

/// From lines that start with a name and a number.
std::map<std::string, double> figures_in(const std::filesystem::path& file) {
  std::map<std::string, double> figures;
  std::ifstream lines(file);
  for (std::string line, name; std::getline(lines, line);) {
    if (double figure = 0; plain(std::istringstream(line)) >> name >> figure) figures[name] = figure;
  }
  return figures;
}

double limit_in(const std::filesystem::path& file) {
  double limit = 0;
  if (plain(std::ifstream(file)) >> limit) return limit;
  return unlimited;
}

double free_in(const ControlGroup& group, double free_swap) {
  std::map<std::string, double> used = figures_in(group.folder / "memory.stat");
  if (group.version == ControlGroup::Version::v2) {
    return limit_in(group.folder / "memory.max") - used["anon"] - used["shmem"] +
           std::min(free_swap, limit_in(group.folder / "memory.swap.max"));
  }
  const double with_swap = std::min(limit_in(group.folder / "memory.limit_in_bytes") + free_swap,
                                    limit_in(group.folder / "memory.memsw.limit_in_bytes"));
  return with_swap - used["total_rss"] - used["total_shmem"];
}

double free_addresses(const std::filesystem::path& root) {
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return unlimited;
  return static_cast<double>(limit.rlim_cur) - figures_in(root / "proc/self/status")["VmSize:"] * kibibyte;
}

std::string in_units(double bytes) {
  constexpr std::array units = {"MiB", "GiB", "TiB"};
  double count = bytes / kibibyte / kibibyte;
  std::size_t unit = 0;
  for (; count >= 999.5 && unit + 1 < units.size(); ++unit) count /= kibibyte;
  return fmt::format("{:.3g} {}", count, units.at(unit));
}

}  // namespace

double free_memory(const std::filesystem::path& root) {
  std::map<std::string, double> machine = figures_in(root / "proc/meminfo");
  const double free_swap = machine["SwapFree:"] * kibibyte;
  double least = free_addresses(root);
  // `MemAvailable` would leave out some caches, such as that of ZFS.
  if (machine.contains("MemTotal:"))
    least = std::min(
        least, (machine["MemTotal:"] - machine["AnonPages:"] - machine["Shmem:"]) * kibibyte + free_swap);
  for (const ControlGroup& group : control_groups("memory", root))
    least = std::min(least, free_in(group, free_swap));
  return std::max(least, 0.0);
}

void require_memory(double bytes, std::string_view purpose, std::string_view hint) {
  if (bytes < least_bytes_weighed) return;
  const double free = free_memory();
  if (bytes <= free) return;
  throw NotEnoughMemory(fmt::format("not enough memory for {}: it takes {}, and {} are free{}{}", purpose,
                                    in_units(bytes), in_units(free), hint.empty() ? "" : "\n  hint: ", hint));
}

}  // namespace kernelc
