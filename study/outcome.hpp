#pragma once

#include <map>
#include <memory>

#include "study/analysis.hpp"
#include "study/report/report.hpp"
#include "study/results/held_results.hpp"

namespace kernelc::study {

/// How a run was made, which its results do not show.
struct Circumstances {
  Device device = Device::cpu;
  Mode mode = Mode::persistent;
  int lanes = 0;
  std::string gpu;
  std::string gpu_passed_over;
  CacheUse cache = CacheUse::none;
  double compile_seconds = 0;
  std::int64_t resumed = 0;
  std::vector<RankShare> ranks;
};

/// A finished study, for one thread at a time. What was not worked out during the run is worked out on
/// demand: from the held results, or else by running the samples again, which gives the same bits.
class Outcome {
 public:
  /// `held` may be null.
  Outcome(std::unique_ptr<Job> job, std::unique_ptr<Analysis> analysis, std::unique_ptr<HeldResults> held,
          Circumstances circumstances);

  [[nodiscard]] const Job& job() const { return *job_; }
  [[nodiscard]] const Summary& summary() const { return analysis_->summary; }
  [[nodiscard]] const HeldResults* held() const { return held_.get(); }
  [[nodiscard]] const Circumstances& circumstances() const { return circumstances_; }

  [[nodiscard]] std::string text_report();
  [[nodiscard]] std::string json_report();
  /// The `stats` of the JSON report.
  [[nodiscard]] std::string statistics();
  /// Empty if no sample failed.
  [[nodiscard]] std::string failure_notice();
  /// With no `choice`, the one that the study itself asks for.
  [[nodiscard]] std::string svg(const std::optional<PlotChoice>& choice = {});

  [[nodiscard]] const std::string& explain(std::int64_t row);
  void trace(std::int64_t row, const std::function<void(std::string_view)>& write) const;
  /// For each sample, the times at which an output was saved.
  [[nodiscard]] Array times_of_output(const std::string& output) const;

 private:
  [[nodiscard]] Report report(const Analysis& analysis);
  [[nodiscard]] std::string render(Detail detail, std::string (*renderer)(const Report&));
  [[nodiscard]] std::unique_ptr<Analysis> analyse(Detail detail,
                                                  const std::optional<PlotChoice>& choice) const;
  [[nodiscard]] RunRequest request_again() const;
  [[nodiscard]] Status status_of(std::int64_t row) const;
  void require_row(std::int64_t row) const;

  std::unique_ptr<Job> job_;
  std::unique_ptr<Analysis> analysis_;
  std::unique_ptr<HeldResults> held_;
  Circumstances circumstances_;
  std::map<std::int64_t, std::string> reasons_;
};

/// What the study's own `--graph` and `--keep` ask to see.
[[nodiscard]] PlotChoice own_plot(const Study& study);

}  // namespace kernelc::study
