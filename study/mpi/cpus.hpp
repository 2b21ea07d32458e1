#pragma once

#include "study/mpi/ranks.hpp"
#include "study/study.hpp"

namespace kernelc::study {

/// Gives a launched process its share of the machine's CPUs, unless the study names its threads. Warns if the
/// launcher has bound the ranks to fewer than they would use. All ranks must call it; null is the only one.
void share_cpus(Study& study, Ranks* ranks, const Warn& warn);

}  // namespace kernelc::study
