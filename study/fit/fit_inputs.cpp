#include "study/fit/fit_inputs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/error.hpp"

namespace kernelc::study {
namespace {

void give_to_all(Job& job, const InputInfo* input, Array values, const std::string& option) {
  if (const std::string other = origin_of(job.ensemble, input); !other.empty())
    throw Error(fmt::format("{}: `{}` is given by {} too", other, input->name, option));
  job.ensemble.shared.push_back({input, std::move(values), option});
}

/// An element's own bounds beat those of its whole.
void add_bounds(Job& job, const InputInfo& input, const std::string& name,
                double FitOptions::Fitted::* side) {
  const double none = FitOptions::Fitted().*side;
  std::vector<double> bounds(element_count(input.shape), none);
  for (const bool of_elements : {false, true}) {
    for (const FitOptions::Fitted& fitted : job.study.fit.fitted) {
      if (fitted.name == input.name && !of_elements) std::ranges::fill(bounds, fitted.*side);
      if (whole_of(fitted.name) == input.name && fitted.name != input.name && of_elements &&
          fitted.has_bounds)
        bounds.at(kernelc::position_in(input.shape, fitted.name).value()) = fitted.*side;
    }
  }
  if (std::ranges::count(bounds, none) == std::ssize(bounds)) return;
  Array values(DType::f64, input.shape);
  std::ranges::copy(bounds, values.elements<double>().begin());
  give_to_all(job, job.model.description().find_input(name), std::move(values), "--fit");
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

}  // namespace

std::string origin_of(const Ensemble& ensemble, const InputInfo* input) {
  const auto shared = std::ranges::find(ensemble.shared, input, &SharedInput::info);
  if (shared != ensemble.shared.end()) return shared->origin;
  const auto varying = std::ranges::find(ensemble.varying, input, &VaryingInput::info);
  return varying != ensemble.varying.end() ? varying->origin : "";
}

std::vector<const InputInfo*> fitted_inputs(const Description& model) {
  std::vector<const InputInfo*> fitted;
  for (const InputInfo& input : model.inputs) {
    if (input.start_of_fit != InputInfo::Start::none) fitted.push_back(&input);
  }
  return fitted;
}

RunResult run_for_fitted(const Job& job, RunRequest request) {
  request.keep.emplace();
  for (const InputInfo* input : fitted_inputs(job.model.description()))
    request.keep->push_back(fitted_name(*input));
  return job.model.run(request);
}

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
  give_to_all(job, model.find_input(fit_names::starts), std::move(starts), "--starts");
}

bool is_input_of_fit(std::string_view name) {
  return name.starts_with("fit.") || name.ends_with(fit_names::lower("")) ||
         name.ends_with(fit_names::upper(""));
}

}  // namespace kernelc::study
