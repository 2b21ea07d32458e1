#include "study/gradient/run_gradient.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "study/report/text_table.hpp"
#include "study/running/job.hpp"
#include "study/running/run_files.hpp"
#include "study/text/literal.hpp"

namespace kernelc::study {
namespace {

Array read_cotangent(const Setting& cotangent, const Description& model) {
  const ResultInfo& result = *model.find_result(cotangent.name);
  InputInfo like{.name = cotangent.name, .type = result.type, .shape = result.shape};
  like.kind = InputInfo::Kind::array;
  like.shape.insert(like.shape.begin(), named_extent(0));
  InputValues values = read_value(cotangent.value, like, cotangent.place);
  if (const auto* stored = std::get_if<StoredArray>(&values)) return stored->load();
  return std::get<Array>(std::move(values));
}

/// Of its elements' sizes; NaN if one is.
double largest_of(const Array& values) {
  return values.visit([](auto elements) {
    double largest = 0;
    for (const auto element : elements) {
      const double size = std::abs(static_cast<std::complex<double>>(element));
      if (size > largest || std::isnan(size)) largest = size;
    }
    return largest;
  });
}

}  // namespace

RunResult run_gradient(Study study, std::span<const Setting> cotangents, const std::vector<std::string>& wrt,
                       FileUses& files, const Listener& listener) {
  GradientPlan plan{.of = std::vector<std::string>()};
  for (const Setting& cotangent : cotangents) plan.of->push_back(cotangent.name);
  study.keep = plan.of;
  Job job(std::move(study), listener);
  add_files_of_model(files, job.study, job.model, {});
  require_possible(plan, job.model.description());

  std::vector<Array> owner;
  RunRequest& request = job.request;
  request.inputs = job.ensemble.inputs_of_rows(0, job.ensemble.samples, owner);
  for (const SharedInput& input : job.ensemble.shared)
    request.inputs.push_back({input.info->name, input.values, input.origin});
  request.samples = job.ensemble.samples;
  request.keep = wrt;
  std::vector<Input> weights;
  for (const Setting& cotangent : cotangents)
    weights.push_back(
        {cotangent.name, owner.emplace_back(read_cotangent(cotangent, job.model.description()))});
  return job.model.vjp(request, weights);
}

void report_failures(const RunResult& gradients, const Listener& listener) {
  if (!gradients.gpu_passed_over.empty()) listener.warn("ran on the CPU: " + gradients.gpu_passed_over);
  if (gradients.failed_samples() == 0) return;
  const std::string count =
      fmt::format("{} of {} samples failed", gradients.failed_samples(), gradients.samples);
  if (std::ranges::any_of(gradients.results,
                          [](const NamedArray& one) { return std::isnan(largest_of(one.values)); }))
    throw Error(count +
                ", so their gradients and the shared ones are NaN\n  hint: `kernelc run` says why. If none "
                "fails there, a derivative is infinite, or needs a larger `max_steps`");
  listener.warn(count + "; their cotangents are 0, so they add nothing");
}

std::string render_gradients(const RunResult& gradients) {
  constexpr std::size_t most_listed = 8;
  std::vector<TextRow> rows = {{"by", "shape", "gradient"}};
  for (const auto& [name, values] : gradients.results) {
    if (name == "status") continue;
    rows.push_back({without_controls(name), to_string(values.shape()),
                    values.size() <= most_listed ? literal_of(values)
                                                 : "up to " + rounded(largest_of(values)) + " in size"});
  }
  return render_table(rows, 3);
}

}  // namespace kernelc::study
