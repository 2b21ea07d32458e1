#include "api/outcome.hpp"

#include "api/command.hpp"
#include "api/report.hpp"
#include "study/usage_error.hpp"

namespace kernelc::c_api {
namespace {

OwningOutcome& owning(kernelc_outcome* outcome) {
  return *static_cast<OwningOutcome*>(non_null(outcome, "the outcome"));
}

kernelc_error* text_of(kernelc_outcome* outcome, char** text, const auto& make) {
  return guarded_text(text, [&] { return owning(outcome).use(make); });
}

std::string report_of(study::Outcome& outcome, std::int32_t which) {
  const study::Study& asked = outcome.job().study;
  switch (which) {
    case KERNELC_STANDARD_OUTPUT:
      if (asked.json) return outcome.json_report();
      return asked.out ? "" : outcome.text_report();
    case KERNELC_TEXT_REPORT: return outcome.text_report();
    case KERNELC_JSON_REPORT: return outcome.json_report();
    case KERNELC_STATISTICS: return outcome.statistics();
    case KERNELC_FAILURE_NOTICE: return outcome.failure_notice();
    default: throw Error("there is no report " + std::to_string(which));
  }
}

std::optional<study::PlotChoice> read_plot_choice(std::span<const study::GivenOption> options) {
  if (options.empty()) return std::nullopt;
  study::Study asked;
  for (const study::GivenOption& option : options) {
    if (option.key != "keep" && option.key != "graph")
      throw study::UsageError("a plot takes only `keep` and `graph`");
    apply_option(option, asked);
  }
  return own_plot(asked);
}

}  // namespace

OwningOutcome::OwningOutcome(study::Outcome outcome) : kernelc_outcome{}, outcome_(std::move(outcome)) {
  const study::Summary& summary = outcome_.summary();
  const study::HeldResults* held = outcome_.held();
  const std::vector<View> views = held != nullptr ? held->views() : std::vector<View>();
  for (std::size_t i = 0; i < summary.columns.size(); ++i)
    add_result(summary.columns[i], held != nullptr ? views[i].data : nullptr);
  if (const Array* times = outcome_.job().ensemble.times()) {
    results_.push_back({.name = "t", .data = const_cast<std::byte*>(times->bytes().data())});
    set_layout(results_.back(), as_element(times->type()), times->shape());
    times_of_.push_back(nullptr);
    length_of_.push_back(nullptr);
  }
  const study::Circumstances& run = outcome_.circumstances();
  report_ = {.results = results_.data(),
             .result_count = results_.size(),
             .samples = summary.samples,
             .failed = summary.failed(),
             .steps = summary.effort.steps,
             .rounds = summary.effort.rounds,
             .lane_use = summary.effort.lane_use(),
             .threads = static_cast<std::int32_t>(summary.effort.threads),
             .device = as_c_string(name_of(run.device)),
             .mode = as_c_string(name_of(run.mode)),
             .gpu_passed_over = run.gpu_passed_over.c_str(),
             .seconds = summary.effort.seconds,
             .stiff = summary.effort.turned_stiff,
             .lanes = run.lanes,
             .unconverged = summary.unconverged};
  std::ranges::copy(summary.status_counts, report_.status_counts);
  report = &report_;
  times_of = times_of_.data();
  length_of = length_of_.data();
  is_read_only = held != nullptr && held->is_read_only();
}

void OwningOutcome::add_result(const study::Column& column, const std::byte* data) {
  kernelc_result& result = results_.emplace_back();
  result.name = column.name.c_str();
  result.data = const_cast<std::byte*>(data);
  set_layout(result, as_element(column.type),
             study::with_sample_axis(outcome_.summary().samples, column.shape));
  if (column.is_text) {
    result.type = KERNELC_TEXT;
    result.shape[result.rank - 1] /= sizeof(char32_t);
  }
  const std::optional<std::string> times =
      study::name_of_times(outcome_.job().model.description(), column.name);
  times_of_.push_back(times ? time_names_.emplace_back(*times).c_str() : nullptr);
  length_of_.push_back(column.size.empty() ? nullptr : column.size.c_str());
}

}  // namespace kernelc::c_api

using namespace kernelc;
using namespace kernelc::c_api;

void kernelc_outcome_free(kernelc_outcome* outcome) { delete static_cast<OwningOutcome*>(outcome); }

kernelc_error* kernelc_outcome_report(kernelc_outcome* outcome, std::int32_t which, char** text) {
  return text_of(outcome, text, [&](study::Outcome& own) { return report_of(own, which); });
}

kernelc_error* kernelc_outcome_plot(kernelc_outcome* outcome, const kernelc_setting* settings,
                                    std::size_t count, char** svg) {
  return text_of(outcome, svg, [&](study::Outcome& own) {
    return own.svg(read_plot_choice(read_settings(settings, count)));
  });
}

kernelc_error* kernelc_outcome_explain(kernelc_outcome* outcome, std::int64_t row, char** reason) {
  return text_of(outcome, reason, [&](study::Outcome& own) { return own.explain(row); });
}

kernelc_error* kernelc_outcome_trace(kernelc_outcome* outcome, std::int64_t row, char** csv) {
  return text_of(outcome, csv, [&](const study::Outcome& own) {
    std::string whole;
    own.trace(row, [&](std::string_view lines) { whole += lines; });
    return whole;
  });
}

kernelc_error* kernelc_outcome_times(kernelc_outcome* outcome, const char* output, kernelc_report** times) {
  return guarded([&] {
    *non_null(times, "the place for the times") = nullptr;
    const std::string name = non_null(output, "the output's name");
    RunResult run;
    run.results.push_back({kernelc::times_of(name), owning(outcome).use([&](const study::Outcome& own) {
                             return own.times_of_output(name);
                           })});
    run.samples = outcome->report->samples;
    *times = new OwningReport({}, std::move(run));
  });
}
