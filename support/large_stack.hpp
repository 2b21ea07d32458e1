#pragma once

#include <functional>

namespace kernelc {

/// How deep an expression any large stack has room for.
inline constexpr int levels_on_large_stack = 20'000;

/// Runs `work` to its end on a stack with room for that many `levels`, whatever the caller's own stack is.
/// What it throws passes on.
void run_on_large_stack(const std::function<void()>& work, int levels = 0);

}  // namespace kernelc
