#include "study/fit/fit_inputs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "study/statistics/summary.hpp"
#include "study/text/element_name.hpp"
#include "study/text/wording.hpp"
#include "support/error.hpp"

namespace kernelc::study {
namespace {

/// Empty if the run has no data for it.
std::string origin_of(const Ensemble& ensemble, const InputInfo* input) {
  const auto shared = std::ranges::find(ensemble.shared, input, &SharedInput::info);
  if (shared != ensemble.shared.end()) return shared->origin;
  const auto varying = std::ranges::find(ensemble.varying, input, &VaryingInput::info);
  return varying != ensemble.varying.end() ? varying->origin : "";
}

void add_shared(Job& job, const InputInfo* input, Array values, const std::string& option) {
  if (const std::string other = origin_of(job.ensemble, input); !other.empty())
    throw Error(fmt::format("{}: `{}` is given by {} too", other, input->name, option));
  job.ensemble.shared.push_back({input, std::move(values), option});
}

/// An element's own bound beats that of its whole.
void add_bounds(Job& job, const InputInfo& input, const std::string& name,
                double FitOptions::Fitted::* side) {
  const double none = FitOptions::Fitted().*side;
  std::vector<double> bounds(element_count(input.shape), none);
  for (const bool of_elements : {false, true}) {
    for (const FitOptions::Fitted& fitted : job.study.fit.fitted) {
      if (fitted.name == input.name && !of_elements) std::ranges::fill(bounds, fitted.*side);
      if (whole_of(fitted.name) == input.name && fitted.name != input.name && of_elements &&
          fitted.*side != none)
        bounds.at(kernelc::position_in(input.shape, fitted.name).value()) = fitted.*side;
    }
  }
  if (std::ranges::count(bounds, none) == std::ssize(bounds)) return;
  Array values(DType::f64, input.shape);
  std::ranges::copy(bounds, values.elements<double>().begin());
  add_shared(job, job.model.description().find_input(name), std::move(values), "--fit");
}

std::vector<const InputInfo*> fitted_inputs(const Description& model) {
  std::vector<const InputInfo*> fitted;
  for (const InputInfo& input : model.inputs) {
    if (input.start_of_fit != InputInfo::Start::none) fitted.push_back(&input);
  }
  return fitted;
}

void require_room_to_draw(const Job& job) {
  const Description& model = job.model.description();
  const auto can_be_drawn = [&](const InputInfo* input) {
    const auto has = [&](const std::string& bound) {
      return !origin_of(job.ensemble, model.find_input(bound)).empty();
    };
    return input->start_of_fit == InputInfo::Start::drawn ||
           (has(fit_names::lower(input->name)) && has(fit_names::upper(input->name)));
  };
  const std::vector<const InputInfo*> fitted = fitted_inputs(model);
  if (std::ranges::any_of(fitted, can_be_drawn)) return;
  throw Error(fmt::format(
      "--starts: there is nothing to draw the other starts from\n"
      "  hint: give both bounds, as in `--fit {0}=0.1:10`, or a default such as `{0} = uniform(0.1, 10)`",
      fitted.front()->name));
}

RunResult run_for_fitted(const Job& job, RunRequest request) {
  request.keep.emplace();
  for (const InputInfo* input : fitted_inputs(job.model.description()))
    request.keep->push_back(fitted_name(*input));
  return job.model.run(request);
}

/// In the precision that the sample had it in. A scalar stands for every element.
double element_of(const View& values, std::int64_t position, DType type) {
  position %= values.size();
  const double value = values.type == Element::f32 ? reinterpret_cast<const float*>(values.data)[position]
                                                   : reinterpret_cast<const double*>(values.data)[position];
  return type == DType::f32 ? static_cast<float>(value) : value;
}

void refuse_if_outside(const Job& job, const std::string& sample, std::int64_t row) {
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
      if (!(start < lower || start > upper)) continue;
      const std::string origin = origin_of(job.ensemble, input);
      throw Error(fmt::format(
          "{}: {} starts `{}` at {:.7g}, outside its bounds {:.7g}:{:.7g}",
          origin.empty() ? fmt::format("the default in `{}`", job.model.description().name) : origin, sample,
          element_name(input->name, input->shape, i), start, lower, upper));
    }
  }
}

Variant without_fit(Variant variant) {
  variant.fit.reset();
  return variant;
}

}  // namespace

void add_fit_inputs(Job& job) {
  const Description& model = job.model.description();
  for (const InputInfo* input : fitted_inputs(model)) {
    add_bounds(job, *input, fit_names::lower(input->name), &FitOptions::Fitted::lower);
    add_bounds(job, *input, fit_names::upper(input->name), &FitOptions::Fitted::upper);
  }
  if (!(job.study.fit.starts > 1)) return;
  require_room_to_draw(job);
  Array starts(DType::i64, {});
  starts.elements<std::int64_t>()[0] = *job.study.fit.starts;
  add_shared(job, model.find_input(fit_names::starts), std::move(starts), "--starts");
}

void require_starts_within_bounds(const Job& job, const Batch& batch, std::span<const Column> columns) {
  if (!job.model.variant().fit) return;
  const std::span<const std::byte> statuses = batch.bytes(status_column(columns));
  const std::size_t label = std::ranges::count_if(job.ensemble.varying, &VaryingInput::swept);
  for (std::int64_t row = 0; row < batch.rows; ++row) {
    if (static_cast<Status>(statuses[row]) != Status::invalid) continue;
    std::string sample = fmt::format("sample {}", job.request.first + batch.first + row);
    if (!job.ensemble.labels.empty())
      sample += fmt::format(" ({} {})", columns[label].name,
                            cite(naming_text(columns[label], *batch.arrays[label], row)));
    refuse_if_outside(job, sample, batch.first + row);
  }
}

bool is_input_of_fit(std::string_view name) {
  return name.starts_with("fit.") || name.ends_with(fit_names::lower("")) ||
         name.ends_with(fit_names::upper(""));
}

PlainSample::PlainSample(const Job& job, const RunRequest& whole, std::int64_t row)
    : OneSample(job.ensemble, whole, row), model(job.model) {
  if (!model.variant().fit) return;
  model = model.with(without_fit(model.variant()), job.listener.interruption());
  fitted = run_for_fitted(job, request);
  std::erase_if(request.inputs, [](const Input& given) { return is_input_of_fit(given.name); });
  for (const InputInfo* input : fitted_inputs(job.model.description())) {
    std::erase_if(request.inputs, [&](const Input& given) { return whole_of(given.name) == input->name; });
    request.inputs.push_back({input->name, fitted[fitted_name(*input)]});
  }
}

}  // namespace kernelc::study
