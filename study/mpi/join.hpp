#pragma once

#include <memory>

#include "study/mpi/launch.hpp"
#include "study/mpi/ranks.hpp"

namespace kernelc::study {

/// Null if this is the only process. Throws `Error` if there may be others, and they cannot work together.
[[nodiscard]] std::unique_ptr<Ranks> join_ranks(const Launch& launch);

}  // namespace kernelc::study
