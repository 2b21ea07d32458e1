#pragma once

#include <map>

#include "tools/tools.hpp"

namespace kernelc::tools {

using OwnOptions = std::map<std::string, std::function<void(const std::string& value)>>;

/// Applies a tool's `own` options, and gives what those that it has `in_common` with a run say.
[[nodiscard]] study::Study read_options(const Call& call, const std::vector<std::string>& in_common,
                                        const OwnOptions& own = {});

/// 90 for `sm_90`.
[[nodiscard]] int parse_architecture(std::string_view option, std::string_view name);

}  // namespace kernelc::tools
