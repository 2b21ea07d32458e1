#include "study/statistics/row_statistics.hpp"

namespace kernelc::study {

RowStatistics::RowStatistics(std::span<const Column>, std::int64_t, std::int64_t,
                             std::span<const ElementPlace>, RowChoice) {}

void RowStatistics::take(const Batch&) {}

}  // namespace kernelc::study
