#pragma once

#include <optional>

#include "runtime/prepared_run.hpp"
#include "study/batch.hpp"
#include "study/running/kept_results.hpp"

namespace kernelc::study {

/// Runs any rows of an ensemble, in memory that does not grow with their number.
class BatchRunner {
 public:
  /// `request` has all but the count of samples. Any inputs in it overrule the ensemble's. The ensemble must
  /// outlive this.
  BatchRunner(const Model& model, const Ensemble& ensemble, RunRequest request);
  BatchRunner(const BatchRunner&) = delete;
  BatchRunner& operator=(const BatchRunner&) = delete;

  /// The swept inputs lead, and then the labels.
  [[nodiscard]] const std::vector<Column>& columns() const { return columns_; }
  /// Fewer rows would leave lanes idle, and more have no room.
  [[nodiscard]] std::int64_t least_rows() const { return least_rows_; }
  [[nodiscard]] std::int64_t most_rows() const { return most_rows_; }

  /// The next batch overwrites it.
  [[nodiscard]] Batch run(std::int64_t first, std::int64_t rows);
  void stay_on_device() { prepared_->stay_on_device(); }
  /// The device, and after a batch the mode and the lanes.
  [[nodiscard]] const RunResult& last_run() const { return prepared_->result(); }
  /// Starting a GPU, and finding its code and the stiff program. That is no part of any batch's effort.
  [[nodiscard]] double load_seconds() const { return load_seconds_; }
  [[nodiscard]] bool has_missed_cache() const { return has_missed_cache_; }

 private:
  void add_inputs(RunRequest& request, std::int64_t capacity);
  void add_labels(std::int64_t capacity);
  void add_ragged(RunRequest& request, std::int64_t capacity);

  const Ensemble& ensemble_;
  std::int64_t first_sample_;
  std::vector<Array> inputs_;  ///< for `Ensemble::varying`
  std::vector<Array> labels_;
  std::vector<Array> ragged_;
  KeptResults kept_;
  std::vector<Column> columns_;
  std::vector<const Array*> arrays_;
  std::optional<PreparedRun> prepared_;
  std::int64_t least_rows_ = 1;
  std::int64_t most_rows_ = 1;
  std::int64_t first_of_batch_ = 0;
  double unclaimed_seconds_ = 0;
  double load_seconds_ = 0;
  bool has_missed_cache_ = false;
};

[[nodiscard]] Effort effort_of(const RunResult& run);

/// Runs a few rows from all along the ensemble, and keeps only `names`.
[[nodiscard]] RunResult run_a_few(const Model& model, const Ensemble& ensemble, RunRequest request,
                                  std::vector<std::string> names);

/// A request for one row of an ensemble alone, with the inputs that it refers to.
struct OneSample {
  OneSample(const Ensemble& ensemble, RunRequest whole, std::int64_t row);
  OneSample(const OneSample&) = delete;
  OneSample& operator=(const OneSample&) = delete;

  std::vector<Array> inputs;
  RunRequest request;
};

}  // namespace kernelc::study
