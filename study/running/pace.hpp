#pragma once

#include "study/running/batch_runner.hpp"

namespace kernelc::study {

/// Sizes batches to take about half a second, so that little is lost to an interruption or to a slow rank.
class Pace {
 public:
  explicit Pace(const BatchRunner& runner)
      : least_(runner.least_rows()), most_(runner.most_rows()), rows_(least_) {}

  [[nodiscard]] std::int64_t rows() const { return rows_; }

  void learn(const Batch& batch) {
    constexpr double wanted_seconds = 0.5;
    constexpr double fastest_growth = 8;
    // A few very long samples must not make batches so small that each waits for one of them.
    const double least_growth = batch.effort.lane_use() < 0.5 ? 2 : 0.5;
    const double growth =
        std::clamp(wanted_seconds / std::max(batch.effort.seconds, 1e-6), least_growth, fastest_growth);
    rows_ = std::clamp(static_cast<std::int64_t>(growth * static_cast<double>(batch.rows)), least_, most_);
  }

 private:
  std::int64_t least_;
  std::int64_t most_;
  std::int64_t rows_;
};

}  // namespace kernelc::study
