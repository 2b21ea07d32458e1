#include "runtime/cpu/cgroup_quota.hpp"

#include <fstream>

#include "support/cgroups.hpp"
#include "support/plain_stream.hpp"

namespace kernelc {
namespace {

// With no limit, v2 has the quota `max` and v1 has -1.
std::optional<double> quota_of(const ControlGroup& group) {
  double quota = 0;
  double period = 0;
  if (group.version == ControlGroup::Version::v2) {
    plain(std::ifstream(group.folder / "cpu.max")) >> quota >> period;
  } else {
    plain(std::ifstream(group.folder / "cpu.cfs_quota_us")) >> quota;
    plain(std::ifstream(group.folder / "cpu.cfs_period_us")) >> period;
  }
  if (quota <= 0 || period <= 0) return std::nullopt;
  return quota / period;
}

}  // namespace

std::optional<double> cgroup_cpu_quota(const std::filesystem::path& root) {
  std::optional<double> tightest;
  for (const ControlGroup& group : control_groups("cpu", root)) {
    const std::optional<double> quota = quota_of(group);
    if (quota && (!tightest || *quota < *tightest)) tightest = quota;
  }
  return tightest;
}

}  // namespace kernelc
