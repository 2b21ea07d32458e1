#pragma once

#include <memory>

#include "study/mpi/ranks.hpp"

namespace kernelc::study {

/// Null unless a launcher started several processes. Throws `Error` if it did and they cannot work together.
[[nodiscard]] std::unique_ptr<Ranks> join_ranks();

}  // namespace kernelc::study
