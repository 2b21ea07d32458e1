#pragma once

#include <cstdint>
#include <functional>

namespace kernelc {

/// Called now and then on the calling thread, unless it is empty. What it throws ends the run and passes on.
using Progress = std::function<void(std::int64_t finished, std::int64_t samples)>;

}  // namespace kernelc
