#pragma once

#include <filesystem>
#include <optional>

namespace kernelc {

/// How many CPUs' worth of time the process's control group allows it: the tightest limit on the group or
/// any visible ancestor, under cgroup v1 or v2. Nothing if there is no limit, or it cannot be read.
/// `root` stands for `/`.
[[nodiscard]] std::optional<double> cgroup_cpu_quota(const std::filesystem::path& root = "/");

}  // namespace kernelc
