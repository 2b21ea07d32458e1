// The formats are those of cgroups(7) and proc_pid_mountinfo(5).

#include "support/cgroups.hpp"

#include <charconv>
#include <fstream>
#include <optional>
#include <sstream>

namespace kernelc {
namespace {

namespace fs = std::filesystem;

using Version = ControlGroup::Version;

struct Mount {
  Version version;
  fs::path group;  ///< the one seen at the mount point: in a container, often not the top one
  fs::path point;
};

bool lists(const std::string& comma_separated, const std::string& name) {
  return ("," + comma_separated + ",").find("," + name + ",") != std::string::npos;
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
std::vector<Mount> mounts_of(const std::string& controller, const fs::path& root) {
  std::vector<Mount> mounts;
  std::ifstream table(root / "proc/self/mountinfo");
  for (std::string line; std::getline(table, line);) {
    const std::size_t separator = line.find(" - cgroup");
    if (separator == std::string::npos) continue;
    std::string skipped, group, point, type, controllers;
    std::istringstream(line) >> skipped >> skipped >> skipped >> group >> point;
    std::istringstream(line.substr(separator)) >> skipped >> type >> skipped >> controllers;
    const Version version = type == "cgroup2" ? Version::v2 : Version::v1;
    if (version == Version::v1 && !lists(controllers, controller)) continue;
    mounts.push_back({version, unescape(group), root / fs::path(unescape(point)).relative_path()});
  }
  return mounts;
}

// Each line is id:controllers:group, and v2 names no controllers.
std::optional<fs::path> own_group(const std::string& controller, const fs::path& root, Version version) {
  std::ifstream table(root / "proc/self/cgroup");
  std::string id, controllers, group;
  while (std::getline(table, id, ':') && std::getline(table, controllers, ':') &&
         std::getline(table, group)) {
    if (version == Version::v2 ? controllers.empty() : lists(controllers, controller)) return group;
  }
  return std::nullopt;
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

std::vector<ControlGroup> control_groups(const std::string& controller, const fs::path& root) {
  std::vector<ControlGroup> groups;
  for (const Mount& mount : mounts_of(controller, root)) {
    const std::optional<fs::path> own = own_group(controller, root, mount.version);
    if (!own) continue;
    for (const fs::path& folder : lineage(mount, *own)) groups.push_back({mount.version, folder});
  }
  return groups;
}

}  // namespace kernelc
