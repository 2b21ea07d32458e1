#include "study/report/failure_notice.hpp"

#include <fmt/format.h>

#include "study/text/wording.hpp"

namespace kernelc::study {
namespace {

std::string max_steps_remedy(const Summary& run) {
  if (run.effort.stiff_samples == 0) return "raise the budget with --set max_steps=N, or take larger steps";
  const bool is_all =
      run.effort.stiff_samples == run.status_counts[static_cast<std::size_t>(Status::max_steps)];
  return fmt::format(
      "the model looks stiff{}, which keeps this method's steps tiny; put `method = rodas4` in its `solve`",
      is_all ? "" : fmt::format(" in {} of them", with_separators(run.effort.stiff_samples)));
}

/// Empty where only the reason can say what to do.
std::string remedy(Status status, const Report& report) {
  if (status == Status::max_steps && report.is_kernel)
    return "raise the budget with --set max_steps=N, or look for a `while` that never ends";
  if (status == Status::max_steps) return max_steps_remedy(report.summary);
  if (status != Status::too_many_events) return "";
  return "events pile up at the reported `t`, as when a ball comes to rest; `stop` there, or have an action "
         "turn off the force that drives them";
}

/// By the indices that draws use.
std::string list_of_samples(const Report& report, std::span<const std::int64_t> rows, std::int64_t count) {
  std::vector<std::string> indices;
  for (const std::int64_t row : rows)
    indices.push_back(report.cite_row ? report.cite_row(row) : std::to_string(report.first + row));
  if (std::ssize(indices) < count) indices.emplace_back("...");
  return fmt::format("sample{} {}", count == 1 ? "" : "s", fmt::join(indices, ", "));
}

std::string render_failures(const Report& report) {
  const Summary& run = report.summary;
  std::string notice =
      fmt::format("{} of {} failed", with_separators(run.failed()), count_of(run.samples, "sample"));
  for (std::size_t code = 0; code < status_names.size(); ++code) {
    if (run.failed_rows[code].empty()) continue;
    const auto status = static_cast<Status>(code);
    const std::int64_t count = run.status_counts[code];
    notice += fmt::format("\n  {} {}: {}", with_separators(count), status_names[code],
                          list_of_samples(report, run.failed_rows[code], count));
    if (const std::string reason = report.explain ? report.explain(run.failed_rows[code].front()) : "";
        !reason.empty())
      notice += fmt::format(
          "\n    reason{}: {}",
          count == 1 ? "" : fmt::format(" for sample {}", report.first + run.failed_rows[code].front()),
          reason);
    if (const std::string hint = remedy(status, report); !hint.empty()) notice += "\n    hint: " + hint;
    if (run.samples == 1 || !report.replay) continue;
    for (const std::int64_t row : run.failed_rows[code]) notice += "\n    replay: " + report.replay(row);
  }
  return notice;
}

}  // namespace

std::string render_failure_notice(const Report& report) {
  const Summary& run = report.summary;
  std::string notice = run.failed() > 0 ? render_failures(report) : "";
  if (run.unconverged == 0) return notice;
  return fmt::format(
      "{}{}{} of {} did not converge: {}\n"
      "  hint: look at them with --plot; try a nearer start, bounds or --starts\n"
      "  hint: `fit.iterations` is 0 if there are no data, or if the start gives NaN, as an --sd of 0 or a "
      "time past t1 does",
      notice, notice.empty() ? "" : "\n", with_separators(run.unconverged), count_of(run.samples, "fit"),
      list_of_samples(report, run.unconverged_rows, run.unconverged));
}

}  // namespace kernelc::study
