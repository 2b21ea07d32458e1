#pragma once

#include "api/boundary.hpp"

namespace kernelc::c_api {

/// Tells of a `RunResult`, which must outlive it.
class Report : public kernelc_report {
 public:
  Report(std::vector<Output> outputs, const RunResult& run) : kernelc_report{}, outputs_(std::move(outputs)) {
    for (const Output& output : outputs_) add(output.name, output.values);
    for (const NamedArray& result : run.results) add(result.name, result.values);
    results = results_.data();
    result_count = results_.size();
    update(run);
  }
  Report(const Report&) = delete;
  Report& operator=(const Report&) = delete;

  void update(const RunResult& run) {
    samples = run.samples;
    failed = run.failed_samples();
    std::ranges::copy(run.status_counts, status_counts);
    steps = run.steps;
    stiff = run.turned_stiff;
    unconverged = run.unconverged;
    rounds = run.rounds;
    lane_use = run.lane_use;
    lanes = run.lanes;
    threads = run.threads;
    device = as_c_string(name_of(run.device));
    mode = as_c_string(name_of(run.mode));
    gpu_passed_over = run.gpu_passed_over.c_str();
    seconds = run.seconds;
  }

 private:
  void add(const std::string& name, const View& values) {
    results_.push_back(
        {.name = name.c_str(), .data = const_cast<std::byte*>(values.data), .on_gpu = values.on_device});
    set_layout(results_.back(), values.type, values.shape);
  }

  std::vector<Output> outputs_;
  std::vector<kernelc_result> results_;
};

/// What `kernelc_report_free` frees. The result comes first, since the report refers to it.
struct OwningReport : private RunResult, Report {
  OwningReport(std::vector<Output> outputs, RunResult run)
      : RunResult(std::move(run)), Report(std::move(outputs), *this) {}
};

}  // namespace kernelc::c_api
