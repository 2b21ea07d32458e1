#pragma once

#include <chrono>
#include <functional>

namespace kernelc {

/// What each thread of a team does. It must not throw.
using TeamWork = std::function<void(int thread, int team_size)>;

/// How long the threads stay awake after their work, in case more comes.
[[nodiscard]] std::chrono::milliseconds spinning_time();

/// Calls `work` on up to `threads` threads at once. The calling one is number 0.
void in_parallel(int threads, const TeamWork& work);

}  // namespace kernelc
