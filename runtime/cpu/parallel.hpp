#pragma once

#include <functional>

namespace kernelc {

/// Calls `work`, which must not throw, on up to `threads` threads at once. The calling one is number 0.
void in_parallel(int threads, const std::function<void(int thread, int team_size)>& work);

}  // namespace kernelc
