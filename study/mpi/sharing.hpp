// Rank 0 leads. It hands out rows to each rank that is free, itself included, and takes all results in
// order. So only it writes files, and what it writes is what one process would.
#pragma once

#include "study/mpi/ranks.hpp"
#include "study/report/report.hpp"
#include "study/running/run_record.hpp"

namespace kernelc::study {

/// Runs the rows from `first` on all the ranks, and says what each did.
[[nodiscard]] std::vector<RankShare> lead(Ranks& ranks, const RunRecord& run, BatchRunner& runner,
                                          std::int64_t first, const TakeBatch& take);

// The other ranks do these in turn.

[[nodiscard]] RunRecord hear_of_run(Ranks& ranks);
void follow(Ranks& ranks, BatchRunner& runner);

}  // namespace kernelc::study
