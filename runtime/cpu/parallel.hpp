#pragma once

#include <functional>

namespace kernelc {

/// What each thread of a team does. It must not throw.
using TeamWork = std::function<void(int thread, int team_size)>;

/// Calls `work` on up to `threads` threads at once. The calling one is number 0.
void in_parallel(int threads, const TeamWork& work);

}  // namespace kernelc
