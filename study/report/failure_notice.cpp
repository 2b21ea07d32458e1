#include "study/report/failure_notice.hpp"

#include <fmt/format.h>

#include "study/text/wording.hpp"

namespace kernelc::study {
namespace {

std::string kernel_remedy(Status status) {
  return status == Status::max_steps
             ? "raise the budget with --set max_steps=N, or look for a `while` that never ends"
             : "look for an index out of range, an integer that overflows or is divided by 0, or int(nan)";
}

std::string max_steps_remedy(const Summary& run) {
  if (run.effort.stiff_samples == 0) return "raise the budget with --set max_steps=N, or take larger steps";
  const bool is_all =
      run.effort.stiff_samples == run.status_counts[static_cast<std::size_t>(Status::max_steps)];
  return fmt::format(
      "the model looks stiff{}, which keeps this method's steps tiny; put `method = rodas4` in its `solve`",
      is_all ? "" : fmt::format(" in {} of them", with_separators(run.effort.stiff_samples)));
}

std::string model_remedy(Status status, const Summary& run) {
  switch (status) {
    case Status::max_steps: return max_steps_remedy(run);
    case Status::step_too_small:
      return "at the reported `t` the solution may blow up, or an equation may lose its value, as a root of "
             "a negative does";
    case Status::non_finite:
      return "look for NaN in the inputs, a division by 0 or a root of a negative, or shrink a fixed dt";
    case Status::too_many_events:
      return "events pile up at the reported `t`, as when a ball comes to rest; `stop` there, or have an "
             "action "
             "turn off the force that drives them";
    case Status::invalid:
      return "check indices, integer arithmetic, that the tolerances and steps are in range, and that the "
             "span is not lost to rounding beside a large t0";
    case Status::ok:
    case Status::stopped: break;
  }
  throw std::logic_error("a remedy was asked for a sample that did not fail");
}

}  // namespace

std::string render_failure_notice(const Report& report) {
  const Summary& run = report.summary;
  std::string notice =
      fmt::format("{} of {} failed", with_separators(run.failed()), count_of(run.samples, "sample"));
  for (std::size_t code = 0; code < status_names.size(); ++code) {
    if (run.failed_rows[code].empty()) continue;
    const auto status = static_cast<Status>(code);
    const std::int64_t count = run.status_counts[code];
    // These are the indices that draws use.
    std::vector<std::string> indices;
    for (const std::int64_t row : run.failed_rows[code])
      indices.push_back(std::to_string(report.first + row));
    if (std::ssize(indices) < count) indices.emplace_back("...");
    notice += fmt::format("\n  {} {}: sample{} {}\n    hint: {}", with_separators(count), status_names[code],
                          count == 1 ? "" : "s", fmt::join(indices, ", "),
                          report.is_kernel ? kernel_remedy(status) : model_remedy(status, run));
    if (run.samples == 1 || !report.replay) continue;
    for (const std::int64_t row : run.failed_rows[code]) notice += "\n    replay: " + report.replay(row);
  }
  return notice;
}

}  // namespace kernelc::study
