// The formats are those of cgroups(7) and proc_pid_mountinfo(5).

#include "runtime/cpu/cgroup_quota.hpp"

#include <charconv>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

#include "support/plain_stream.hpp"

namespace kernelc {
namespace {

namespace fs = std::filesystem;

enum class Version { v1, v2 };

struct Mount {
  Version version;
  fs::path group;  ///< the one seen at the mount point: in a container, often not the top one
  fs::path point;
};

bool lists_cpu(const std::string& comma_separated) {
  return ("," + comma_separated + ",").find(",cpu,") != std::string::npos;
}

/// The kernel writes a space in a path as `\040`, and other awkward bytes likewise.
std::string unescape(std::string text) {
  for (auto at = text.find('\\'); at != text.npos && at + 4 <= text.size(); at = text.find('\\', at + 1)) {
    int byte = 0;
    std::from_chars(text.data() + at + 1, text.data() + at + 4, byte, 8);
    text.replace(at, 4, 1, static_cast<char>(byte));
  }
  return text;
}

// Each line is: id parent device group point options [tags] - type source controllers
std::vector<Mount> cpu_mounts(const fs::path& root) {
  std::vector<Mount> mounts;
  std::ifstream table(root / "proc/self/mountinfo");
  for (std::string line; std::getline(table, line);) {
    const std::size_t separator = line.find(" - cgroup");
    if (separator == std::string::npos) continue;
    std::string skipped, group, point, type, controllers;
    std::istringstream(line) >> skipped >> skipped >> skipped >> group >> point;
    std::istringstream(line.substr(separator)) >> skipped >> type >> skipped >> controllers;
    const Version version = type == "cgroup2" ? Version::v2 : Version::v1;
    if (version == Version::v1 && !lists_cpu(controllers)) continue;
    mounts.push_back({version, unescape(group), root / fs::path(unescape(point)).relative_path()});
  }
  return mounts;
}

// Each line is id:controllers:group, and v2 names no controllers.
std::optional<fs::path> own_group(const fs::path& root, Version version) {
  std::ifstream table(root / "proc/self/cgroup");
  std::string id, controllers, group;
  while (std::getline(table, id, ':') && std::getline(table, controllers, ':') &&
         std::getline(table, group)) {
    if (version == Version::v2 ? controllers.empty() : lists_cpu(controllers)) return group;
  }
  return std::nullopt;
}

// With no limit, v2 has the quota `max` and v1 has -1.
std::optional<double> quota_in(const fs::path& folder, Version version) {
  double quota = 0;
  double period = 0;
  if (version == Version::v2) {
    plain(std::ifstream(folder / "cpu.max")) >> quota >> period;
  } else {
    plain(std::ifstream(folder / "cpu.cfs_quota_us")) >> quota;
    plain(std::ifstream(folder / "cpu.cfs_period_us")) >> period;
  }
  if (quota <= 0 || period <= 0) return std::nullopt;
  return quota / period;
}

/// The folders of `group` and its ancestors. There are none if it lies outside what the mount shows.
std::vector<fs::path> lineage(const Mount& mount, const fs::path& group) {
  std::vector<fs::path> folders = {mount.point};
  for (const fs::path& part : group.lexically_relative(mount.group)) {
    if (part == "..") return {};
    if (part != ".") folders.push_back(folders.back() / part);
  }
  return folders;
}

}  // namespace

std::optional<double> cgroup_cpu_quota(const fs::path& root) {
  std::optional<double> tightest;
  for (const Mount& mount : cpu_mounts(root)) {
    const std::optional<fs::path> group = own_group(root, mount.version);
    if (!group) continue;
    for (const fs::path& folder : lineage(mount, *group)) {
      const std::optional<double> quota = quota_in(folder, mount.version);
      if (quota && (!tightest || *quota < *tightest)) tightest = quota;
    }
  }
  return tightest;
}

}  // namespace kernelc
