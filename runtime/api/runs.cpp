#include <atomic>

#include "runtime/api/requests.hpp"
#include "runtime/prepared_run.hpp"

namespace kernelc::c_api {
namespace {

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
    rounds = run.rounds;
    lane_use = run.lane_use;
    threads = run.threads;
    device = name_of(run.device).data();
    mode = name_of(run.mode).data();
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

/// The result comes first, since the report refers to it.
struct OwningReport : private RunResult, Report {
  OwningReport(std::vector<Output> outputs, RunResult run)
      : RunResult(std::move(run)), Report(std::move(outputs), *this) {}
};

}  // namespace
}  // namespace kernelc::c_api

using namespace kernelc;
using namespace kernelc::c_api;

// NOLINTNEXTLINE(readability-identifier-naming): the C API's name.
struct kernelc_prepared {
  kernelc_prepared(const Model& model, const RunRequest& request)
      : run(model.prepare(request)), report(request.outputs, run.result()) {}

  PreparedRun run;
  Report report;
  std::atomic_flag is_running;
};

const char* kernelc_status_name(std::int32_t status) {
  return status >= 0 && status < std::ssize(status_names) ? status_names.at(status).data() : nullptr;
}

kernelc_error* kernelc_run(const kernelc_model* model, const kernelc_request* request,
                           kernelc_report** report) {
  return guarded([&] {
    *non_null(report, "the place for the report") = nullptr;
    const RunRequest read = read_request(request);
    *report = new OwningReport(read.outputs, non_null(model, "the model")->model.run(read));
  });
}

void kernelc_report_free(kernelc_report* report) { delete static_cast<OwningReport*>(report); }

kernelc_error* kernelc_prepare(const kernelc_model* model, const kernelc_request* request,
                               kernelc_prepared** prepared) {
  return guarded([&] {
    *non_null(prepared, "the place for the prepared run") = nullptr;
    *prepared = new kernelc_prepared(non_null(model, "the model")->model, read_request(request));
  });
}

kernelc_error* kernelc_run_prepared(kernelc_prepared* prepared) {
  kernelc_error* error = guarded([&] {
    if (non_null(prepared, "the prepared run")->is_running.test_and_set(std::memory_order_acquire))
      throw Error("this prepared run is running already; prepare one for each thread");
  });
  if (error != nullptr) return error;
  error = guarded([&] { prepared->report.update(prepared->run.run()); });
  prepared->is_running.clear(std::memory_order_release);
  return error;
}

const kernelc_report* kernelc_prepared_report(const kernelc_prepared* prepared) {
  return prepared != nullptr ? &prepared->report : nullptr;
}

void kernelc_prepared_free(kernelc_prepared* prepared) { delete prepared; }
