#pragma once

#include <functional>

namespace kernelc {

/// Runs `work` to its end on a stack deep enough for the longest expression that the language allows,
/// whatever the caller's own stack is. What it throws passes on.
void run_on_large_stack(const std::function<void()>& work);

}  // namespace kernelc
