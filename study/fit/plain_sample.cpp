#include "study/fit/plain_sample.hpp"

#include "study/fit/fit_inputs.hpp"

namespace kernelc::study {
namespace {

Variant without_fit(Variant variant) {
  variant.fit.reset();
  return variant;
}

}  // namespace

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
