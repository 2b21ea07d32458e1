#include "study/outcome.hpp"

#include <fmt/format.h>

#include "runtime/replay/replay.hpp"
#include "study/fit/fit_plot.hpp"
#include "study/fit/plain_sample.hpp"
#include "study/report/failure_notice.hpp"
#include "study/report/json_report.hpp"
#include "study/report/text_report.hpp"
#include "study/results/padding.hpp"
#include "study/running/replay_command.hpp"
#include "study/text/wording.hpp"

namespace kernelc::study {
namespace {

void run_all(BatchRunner& runner, std::int64_t samples, const TakeBatch& take) {
  for (std::int64_t first = 0; first < samples; first += runner.most_rows())
    take(runner.run(first, std::min(runner.most_rows(), samples - first)));
}

/// Work on one sample can be interrupted, but is no progress of the run.
RunRequest without_counts(RunRequest request, const Listener& listener) {
  if (const Interruption interruption = listener.interruption())
    request.progress = [interruption](std::int64_t, std::int64_t) { interruption(); };
  return request;
}

}  // namespace

PlotChoice own_plot(const Study& study) { return {study.graphs, study.keep}; }

Outcome::Outcome(std::unique_ptr<Job> job, std::unique_ptr<Analysis> analysis,
                 std::unique_ptr<HeldResults> held, Circumstances circumstances)
    : job_(std::move(job)),
      analysis_(std::move(analysis)),
      held_(std::move(held)),
      circumstances_(std::move(circumstances)) {
  if (held_) job_->ensemble.close_small_files();
}

Report Outcome::report(const Analysis& analysis) {
  const Model& model = job_->model;
  const Circumstances& run = circumstances_;
  Report made{.model = model.description().name,
              .summary = analysis.summary,
              .device = run.device,
              .mode = run.mode,
              .lanes = run.lanes,
              .gpu = run.gpu,
              .isa = model.isa(),
              .precision = model.description().precision,
              .seed = job_->study.seed,
              .first = job_->study.first,
              .cache = run.cache,
              .compile_seconds = run.compile_seconds,
              .is_kernel = model.description().is_kernel,
              .is_built = model.is_built(),
              .resumed = run.resumed,
              .ranks = run.ranks,
              .explain = std::bind_front(&Outcome::explain, this),
              .rows = analysis.rows ? &*analysis.rows : nullptr};
  if (!job_->ensemble.labels.empty()) made.cite_row = std::bind_front(&Job::cite_row, job_.get());
  if (has_replay_command(*job_)) made.replay = std::bind_front(replay_command, std::cref(*job_), run.device);
  return made;
}

RunRequest Outcome::request_again() const {
  RunRequest request = job_->request;
  request.device = circumstances_.device;
  return request;
}

std::unique_ptr<Analysis> Outcome::analyse(Detail detail, const std::optional<PlotChoice>& choice) const {
  auto analysis = std::make_unique<Analysis>(*job_, summary().columns, detail, choice);
  const Interruption interruption = job_->listener.interruption();
  const auto take = [&](const Batch& batch) {
    if (interruption) interruption();
    analysis->take(batch);
  };
  if (held_) {
    held_->for_each_batch(summary().columns, take);
  } else {
    BatchRunner runner(job_->model, job_->ensemble, request_again());
    run_all(runner, job_->ensemble.samples, take);
  }
  analysis->summary.finish();
  analysis->summary.effort = summary().effort;
  return analysis;
}

std::string Outcome::render(Detail detail, std::string (*renderer)(const Report&)) {
  return analysis_->detail >= detail ? renderer(report(*analysis_)) : renderer(report(*analyse(detail, {})));
}

std::string Outcome::text_report() { return render(Detail::text, render_text); }
std::string Outcome::json_report() { return render(Detail::json, render_json); }
std::string Outcome::statistics() {
  return render(Detail::statistics,
                [](const Report& report) { return render_json_statistics(report.summary); });
}
std::string Outcome::failure_notice() {
  return summary().failed() + summary().unconverged > 0 ? render(Detail::counts, render_failure_notice) : "";
}

std::string Outcome::svg(const std::optional<PlotChoice>& choice) {
  if (!choice && plots_fits(job_->study)) return plot_fits(*job_, request_again());
  const auto draw = [this](const Analysis& analysis) {
    std::string picture = analysis.plot->svg(analysis.summary);
    if (const std::optional<std::string> warning = analysis.plot->warning()) job_->listener.warn(*warning);
    return picture;
  };
  if (!choice && analysis_->plot) return draw(*analysis_);
  return draw(*analyse(Detail::counts, choice.value_or(own_plot(job_->study))));
}

void Outcome::require_row(std::int64_t row) const {
  if (row >= 0 && row < summary().samples) return;
  throw Error(fmt::format("there is no row {}: the run has {}", row, count_of(summary().samples, "sample")));
}

Status Outcome::status_of(std::int64_t row) const {
  for (std::size_t code = 0; code < status_names.size(); ++code) {
    if (std::ranges::count(summary().failed_rows[code], row) > 0) return static_cast<Status>(code);
  }
  if (held_) return static_cast<Status>(held_->views()[status_column(summary().columns)].data[row]);
  const OneSample alone(job_->ensemble, without_counts(request_again(), job_->listener), row);
  return Status{job_->model.run(alone.request)["status"].elements<std::uint8_t>()[0]};
}

const std::string& Outcome::explain(std::int64_t row) {
  require_row(row);
  if (const auto known = reasons_.find(row); known != reasons_.end()) return known->second;
  const PlainSample alone(*job_, without_counts(request_again(), job_->listener), row);
  return reasons_[row] = kernelc::explain(alone.model, alone.request, status_of(row));
}

void Outcome::trace(std::int64_t row, const std::function<void(std::string_view)>& write) const {
  require_row(row);
  const PlainSample alone(*job_, without_counts(request_again(), job_->listener), row);
  kernelc::trace(alone.model, alone.request, write);
}

// A sample knows its times at its start, so one step is enough.
Array Outcome::times_of_output(const std::string& output) const {
  const std::int64_t one_step = 1;
  RunRequest request = without_counts(request_again(), job_->listener);
  request.keep = {times_of(output)};
  // But a fit may have moved them.
  if (!job_->model.variant().fit) request.inputs = {{"solve.max_steps", View(&one_step, Element::i64, {})}};
  BatchRunner runner(job_->model, job_->ensemble, request);
  const std::size_t position =
      std::ranges::find(runner.columns(), times_of(output), &Column::name) - runner.columns().begin();
  const Column& column = runner.columns().at(position);
  Array times(column.type, with_sample_axis(summary().samples, column.shape));
  run_all(runner, summary().samples, [&](const Batch& batch) {
    for_each_padded(batch, position, column, [&](std::int64_t first, std::span<const std::byte> rows) {
      std::ranges::copy(rows, times.bytes().begin() + first * column.row_bytes());
    });
  });
  return times;
}

}  // namespace kernelc::study
