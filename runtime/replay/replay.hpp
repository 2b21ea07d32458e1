// Runs one sample again, to see what happens in it. A run itself records nothing, and so pays nothing.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "runtime/model.hpp"

namespace kernelc {

/// Why the one sample of `request` ended as `status`: the file, the line, and what happened there with its
/// values. It is one line. The arrays must be on the host. `request.progress` is called while it works.
[[nodiscard]] std::string explain(const Model& model, const RunRequest& request, Status status);

/// Gives CSV, some lines at a time, with a row for each attempt and event of the one sample of `request`.
void trace(const Model& model, const RunRequest& request, const std::function<void(std::string_view)>& write);

}  // namespace kernelc
