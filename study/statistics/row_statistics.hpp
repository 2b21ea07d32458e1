#pragma once

#include "study/statistics/summary.hpp"

namespace kernelc::study {

struct RowChoice {
  /// How many columns lead the results as swept inputs or labels. The text report names each row by them.
  std::size_t naming_columns = 0;
  /// Only the rows that the text report shows are described. The JSON report needs all.
  bool is_abbreviated = false;
};

/// The statistics of each row of the inputs, where a row has `repeat` consecutive samples.
class RowStatistics {
 public:
  /// Only the elements at `places` are described. Throws `NotEnoughMemory`.
  RowStatistics(std::span<const Column> columns, std::int64_t samples, std::int64_t repeat,
                std::span<const ElementPlace> places, RowChoice choice = {});

  /// A row is complete with its last sample; nothing needs finishing.
  void take(const Batch& batch);
};

}  // namespace kernelc::study
