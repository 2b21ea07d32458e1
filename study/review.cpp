#include "study/review.hpp"
#include "study/fit/bad_start.hpp"

#include <fmt/format.h>

#include "runtime/cpu/thread_count.hpp"
#include "study/report/json_report.hpp"

namespace kernelc::study {
namespace {

const View& statuses_among(std::span<const NamedView> results) {
  const auto found = std::ranges::find(results, "status", &NamedView::name);
  if (found == results.end() || found->values.type != Element::u8 || found->values.shape.size() != 1)
    throw Error("the results lack their `status`");
  return found->values;
}

std::vector<Column> columns_of(std::span<const NamedView> results) {
  const View& statuses = statuses_among(results);
  std::vector<Column> columns;
  for (const auto& [name, values, origin] : results) {
    if (values.on_device)
      throw Error(fmt::format("the result `{}` is on the GPU; copy it to the host first", name));
    if (values.type > Element::c128 || values.shape.empty() || values.shape[0] != statuses.shape[0])
      throw Error(fmt::format("`{}` is not as a run leaves it, with a row for each sample", name));
    columns.push_back({name, static_cast<DType>(values.type), without_sample_axis(values.shape)});
  }
  const auto is_no_status = [](std::byte code) {
    return static_cast<std::size_t>(code) >= status_names.size();
  };
  if (std::ranges::any_of(std::span(statuses.data, statuses.size()), is_no_status))
    throw Error("`status` holds a number that is no status");
  return columns;
}

/// Without those whose entries lie end to end.
std::vector<NamedView> with_sample_axes(std::span<const NamedView> results, const Job& job) {
  const Description& model = job.model.description();
  std::vector<NamedView> kept;
  std::ranges::copy_if(results, std::back_inserter(kept), [&](const NamedView& result) {
    const ResultInfo* info = model.find_result(result.name);
    return info == nullptr || !job.ensemble.lengths_for(info->shape, model);
  });
  return kept;
}

std::unique_ptr<HeldResults> borrow(std::span<const NamedView> results) {
  std::vector<View> views;
  for (const NamedView& result : results) views.push_back(result.values);
  return std::make_unique<BorrowedResults>(std::move(views));
}

}  // namespace

Outcome review(const Study& study, const Listener& listener, std::span<const NamedView> all,
               const RunResult& figures) {
  auto job = std::make_unique<Job>(study, listener);
  const std::vector<NamedView> results = with_sample_axes(all, *job);
  const std::vector<Column> columns = columns_of(results);
  if (const std::int64_t samples = statuses_among(results).shape[0]; samples != job->ensemble.samples)
    throw Error(
        fmt::format("the results have {} rows, but the inputs have {}", samples, job->ensemble.samples));
  auto analysis = std::make_unique<Analysis>(*job, columns, Detail::counts, std::nullopt);
  std::unique_ptr<HeldResults> held = borrow(results);
  held->for_each_batch(columns, [&](const Batch& batch) {
    require_starts_within_bounds(*job, batch, columns);
    analysis->take(batch);
  });
  analysis->summary.finish();
  analysis->summary.effort = effort_of(figures);
  Circumstances how{.device = figures.device,
                    .mode = figures.mode,
                    .lanes = figures.lanes,
                    .cache = job->model.cache_use(),
                    .compile_seconds = job->model.compile_seconds()};
  return {std::move(job), std::move(analysis), std::move(held), std::move(how)};
}

std::string statistics_as_json(std::span<const NamedView> results) {
  const std::vector<Column> columns = columns_of(results);
  Summary summary(columns, statuses_among(results).shape[0], places_in_json(columns), default_thread_count());
  borrow(results)->for_each_batch(columns, std::bind_front(&Summary::take, &summary));
  summary.finish();
  return render_json_statistics(summary);
}

}  // namespace kernelc::study
