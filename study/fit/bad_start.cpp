#include "study/fit/bad_start.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "study/fit/fit_inputs.hpp"
#include "study/statistics/summary.hpp"
#include "study/text/element_name.hpp"
#include "support/error.hpp"

namespace kernelc::study {
namespace {

/// In the precision that the sample had it in. A scalar stands for every element.
double element_of(const View& values, std::int64_t position, DType type) {
  position %= values.size();
  const double value = values.type == Element::f32 ? reinterpret_cast<const float*>(values.data)[position]
                                                   : reinterpret_cast<const double*>(values.data)[position];
  return type == DType::f32 ? static_cast<float>(value) : value;
}

void refuse_if_outside(const Job& job, std::int64_t row) {
  const std::string sample = "sample " + job.cite_row(row);
  RunRequest whole = job.request;
  whole.progress = {};
  whole.device = Device::cpu;
  const OneSample alone(job.ensemble, whole, row);
  const RunResult starts = run_for_fitted(job, alone.request);
  for (const InputInfo* input : fitted_inputs(job.model.description())) {
    const auto bound = [&](const std::string& name, std::int64_t position, double none) {
      const auto given = std::ranges::find(alone.request.inputs, name, &Input::name);
      return given != alone.request.inputs.end() ? element_of(given->values, position, input->type) : none;
    };
    for (std::int64_t i = 0; i < element_count(input->shape); ++i) {
      const double start = element_of(starts[fitted_name(*input)], i, input->type);
      const double lower = bound(fit_names::lower(input->name), i, -HUGE_VAL);
      const double upper = bound(fit_names::upper(input->name), i, HUGE_VAL);
      if (!(lower <= upper)) {
        throw Error(fmt::format("{} has the bounds {:.7g}:{:.7g} for `{}`, which no number is within", sample,
                                lower, upper, element_name(input->name, input->shape, i)));
      }
      if (!(start < lower || start > upper)) continue;
      const std::string origin = origin_of(job.ensemble, input);
      throw Error(fmt::format(
          "{}: {} starts `{}` at {:.7g}, outside its bounds {:.7g}:{:.7g}",
          origin.empty() ? fmt::format("the default in `{}`", job.model.description().name) : origin, sample,
          element_name(input->name, input->shape, i), start, lower, upper));
    }
  }
}

}  // namespace

void require_starts_within_bounds(const Job& job, const Batch& batch, std::span<const Column> columns) {
  if (!job.model.variant().fit) return;
  const std::span<const std::byte> statuses = batch.bytes(status_column(columns));
  for (std::int64_t row = 0; row < batch.rows; ++row) {
    if (static_cast<Status>(statuses[row]) == Status::invalid) refuse_if_outside(job, batch.first + row);
  }
}

}  // namespace kernelc::study
