#include "study/analysis.hpp"

#include "runtime/cpu/thread_count.hpp"
#include "study/inputs/input_names.hpp"
#include "study/report/json_report.hpp"
#include "study/report/text_report.hpp"

namespace kernelc::study {
namespace {

std::map<std::string, Times> time_axes(const Job& job, std::span<const Column> columns) {
  const Description& model = job.model.description();
  std::map<std::string, Times> axes;
  std::vector<std::string> own_times;
  for (const Column& column : columns) {
    if (is_saved_at_times(model, column.name)) {
      axes[column.name] = {"t", job.ensemble.times()->visit_real([](auto values) {
                             return std::vector<double>(values.begin(), values.end());
                           })};
    } else if (const auto times = name_of_times(model, column.name); times && !column.lengths) {
      own_times.push_back(*times);
    }
  }
  if (own_times.empty()) return axes;
  RunRequest request = job.request;
  request.progress = {};
  const RunResult few = run_a_few(job.model, job.ensemble, request, own_times);
  for (const std::string& name : own_times) axes[name.substr(0, name.rfind('.'))] = common_times(few[name]);
  return axes;
}

std::vector<const VaryingInput*> inputs_to_draw(const Ensemble& ensemble, std::span<const Column> columns,
                                                const std::optional<PlotChoice>& choice) {
  std::set<std::string> needed;
  for (const Graph& graph : choice ? choice->graphs : std::vector<Graph>())
    std::ranges::copy(names_needed(graph), std::inserter(needed, needed.end()));
  if (const VaryingInput* sole = sole_input(ensemble); sole != nullptr && choice && choice->graphs.empty())
    needed.insert(result_name(*sole->info));
  for (const Column& column : columns) needed.erase(column.name);
  std::vector<const VaryingInput*> inputs;
  for (const VaryingInput& input : ensemble.varying) {
    if (needed.contains(result_name(*input.info))) inputs.push_back(&input);
  }
  return inputs;
}

std::optional<Plot> plan_plot(const Job& job, std::span<const Column> results,
                              std::span<const VaryingInput* const> inputs,
                              const std::optional<PlotChoice>& choice) {
  if (!choice) return std::nullopt;
  std::vector<Column> columns(results.begin(), results.end());
  for (const VaryingInput* input : inputs)
    columns.push_back({result_name(*input->info), input->info->type, input->shape()});
  return Plot(job.model.description(), job.ensemble, columns, time_axes(job, results), *choice);
}

std::vector<ElementPlace> places_for(Detail detail, std::span<const Column> columns) {
  if (detail == Detail::counts) return {};
  return detail >= Detail::statistics ? places_in_json(columns) : places_in_text(columns);
}

Summary plan_summary(const Job& job, std::span<const Column> columns, Detail detail,
                     const std::optional<Plot>& plot) {
  std::vector<ElementPlace> places = places_for(detail, columns);
  if (plot) std::ranges::copy(plot->described(), std::back_inserter(places));
  return {{columns.begin(), columns.end()},
          job.ensemble.samples,
          places,
          job.study.threads > 0 ? job.study.threads : default_thread_count()};
}

}  // namespace

Analysis::Analysis(const Job& job, std::span<const Column> columns, Detail wanted,
                   const std::optional<PlotChoice>& choice)
    : detail(wanted),
      drawn_inputs(inputs_to_draw(job.ensemble, columns, choice)),
      plot(plan_plot(job, columns, drawn_inputs, choice)),
      summary(plan_summary(job, columns, detail, plot)) {
  if (!job.study.inputs.repeat || detail == Detail::counts) return;
  const Ensemble& ensemble = job.ensemble;
  const auto sweeps = std::ranges::count_if(ensemble.varying, &VaryingInput::swept);
  const bool is_abbreviated = detail != Detail::json;
  rows.emplace(
      columns, ensemble.samples, ensemble.repeat, places_for(is_abbreviated ? Detail::text : detail, columns),
      RowChoice{.naming_columns = sweeps + ensemble.labels.size(), .is_abbreviated = is_abbreviated});
}

void Analysis::take(const Batch& batch) {
  summary.take(batch);
  if (rows) rows->take(batch);
  if (!plot) return;
  Batch wider = batch;
  std::deque<Array> inputs;
  for (const VaryingInput* input : drawn_inputs)
    wider.arrays.push_back(&inputs.emplace_back(input->rows(batch.first, batch.rows)));
  plot->take(wider);
}

}  // namespace kernelc::study
