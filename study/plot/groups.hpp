#pragma once

#include "study/plot/canvas.hpp"
#include "study/plot/sweep_cells.hpp"
#include "study/statistics/summary.hpp"

namespace kernelc::study {

/// The samples that get a line or a colour of their own: each of a few samples, else each of a few rows that
/// are repeated, else a few points of the sweeps. Any other run has no groups.
class Groups {
 public:
  static constexpr std::int64_t most = 10;

  /// It refers to the `sweeps`.
  Groups(const Ensemble& ensemble, std::span<const Column> columns, std::span<const SweepAxis> sweeps);

  [[nodiscard]] std::int64_t count() const { return std::ssize(groups_); }
  [[nodiscard]] bool are_samples() const { return run_length_ == 1; }
  [[nodiscard]] bool are_repeated_rows() const { return run_length_ > 1; }
  [[nodiscard]] std::optional<std::int64_t> group_of(std::int64_t row) const;

  /// Learns their labels, which the rest needs.
  void take(const Batch& batch);
  [[nodiscard]] std::string colour(std::int64_t group) const;
  /// Each name once. It is empty if they have none.
  [[nodiscard]] std::vector<LegendEntry> legend() const;
  /// What a line stands for, if that needs saying.
  [[nodiscard]] const std::string& caption() const { return caption_; }

 private:
  struct Group {
    std::vector<std::string> names;  ///< such as `k = 2`
    std::int64_t rank = 0;           ///< among the ordered colours
  };

  void group_runs(const Ensemble& ensemble);
  void name_runs_by_inputs(const Ensemble& ensemble);
  void group_points(std::int64_t samples);
  /// The first group of each name.
  [[nodiscard]] std::vector<std::int64_t> distinct() const;

  std::span<const SweepAxis> sweeps_;
  std::vector<std::pair<std::size_t, Column>> labels_;
  std::int64_t run_length_ = 0;  ///< if a group is so many consecutive samples
  /// Otherwise, the ranks that are drawn of the first sweeps.
  std::vector<std::vector<std::int64_t>> picks_;
  std::vector<Group> groups_;
  std::int64_t ramp_steps_ = 0;  ///< 0 unless one sweep tells them apart
  std::string caption_;
};

}  // namespace kernelc::study
