#include "cli/report/failure_notice.hpp"

#include <fmt/format.h>

#include "cli/text/wording.hpp"

namespace kernelc::cli {
namespace {

std::string kernel_remedy(Status status) {
  return status == Status::max_steps
             ? "raise the budget with --set max_steps=N, or look for a `while` that never ends"
             : "look for an index out of range, an integer that overflows or is divided by 0, or int(nan)";
}

std::string max_steps_remedy(const RunResult& run) {
  if (run.stiff_samples == 0) return "raise the budget with --set max_steps=N, or take larger steps";
  const bool is_all = run.stiff_samples == run.status_counts[static_cast<std::size_t>(Status::max_steps)];
  return fmt::format(
      "the model looks stiff{}, which keeps this method's steps tiny; put `method = rodas4` in its `solve`",
      is_all ? "" : fmt::format(" in {} of them", with_separators(run.stiff_samples)));
}

std::string model_remedy(Status status, const RunResult& run) {
  switch (status) {
    case Status::max_steps: return max_steps_remedy(run);
    case Status::step_too_small:
      return "the solution may blow up at the reported `t`; if not, loosen rtol and atol";
    case Status::non_finite:
      return "look for NaN in the inputs, a division by 0 or a root of a negative, or shrink a fixed dt";
    case Status::too_many_events:
      return "events pile up at the reported `t`; `stop` once they come too fast, or smooth a switch that "
             "flips back and forth";
    case Status::invalid:
      return "check indices, integer arithmetic, the order of `at` times, and that the tolerances and steps "
             "are in range";
    case Status::ok:
    case Status::stopped: break;
  }
  throw std::logic_error("a remedy was asked for a sample that did not fail");
}

/// These are the indices that draws use, so that `--first` can replay them.
std::string first_indices(const Report& report, Status status) {
  constexpr std::size_t most_listed = 5;
  const std::span<const std::uint8_t> codes = report.status().elements<std::uint8_t>();
  std::vector<std::string> indices;
  for (std::size_t row = 0; row < codes.size() && indices.size() <= most_listed; ++row) {
    if (Status{codes[row]} != status) continue;
    indices.push_back(indices.size() < most_listed ? std::to_string(report.first + row) : "...");
  }
  return fmt::format("sample{} {}", indices.size() == 1 ? "" : "s", fmt::join(indices, ", "));
}

}  // namespace

std::string render_failure_notice(const Report& report) {
  std::string notice = fmt::format("{} of {} failed", with_separators(report.run.failed_samples()),
                                   count_of(report.run.samples, "sample"));
  for (std::size_t code = 0; code < status_names.size(); ++code) {
    const auto status = static_cast<Status>(code);
    const std::int64_t count = report.run.status_counts[code];
    if (count == 0 || !is_failure(status)) continue;
    notice += fmt::format("\n  {} {}: {}\n    hint: {}", with_separators(count), status_names[code],
                          first_indices(report, status),
                          report.is_kernel ? kernel_remedy(status) : model_remedy(status, report.run));
  }
  return notice;
}

}  // namespace kernelc::cli
