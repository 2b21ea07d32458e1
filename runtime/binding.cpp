#include "runtime/binding.hpp"

#include <limits>

#include "runtime/strata.hpp"

namespace kernelc {
namespace {

std::int64_t settle(SampleCount& samples, const RunRequest& request) {
  for (const Output& output : request.outputs) {
    if (!output.values.shape.empty()) samples.take_from(output);
  }
  const std::int64_t count = samples.count.value_or(1);
  if (count < 0) throw Error("the number of samples cannot be negative");
  if (request.first < 0 || request.first > std::numeric_limits<std::int64_t>::max() - count) {
    throw Error(fmt::format("with {} as the first, the samples' indices do not all lie between 0 and 2^63",
                            request.first));
  }
  return count;
}

}  // namespace

Binding::Binding(const Description& description, const RunRequest& request, const CallerDevice* device)
    : samples_{request.samples},
      inputs(description, request, device, samples_, shared_),
      results(description, request, device, inputs.table(), settle(samples_, request), shared_),
      launch_{.inputs = inputs.table().data(),
              .results = results.table().data(),
              .samples = samples_.count.value_or(1),
              .first = request.first,
              .seed = static_cast<abi::Count>(request.seed),
              .shared = &shared_} {
  if (const InputInfo* strata = description.find_input(strata_input)) {
    const std::size_t position = strata - description.inputs.data();
    if (inputs.table()[position].data == nullptr)
      inputs.bind_fitted(position, strata_.emplace(default_strata(launch_.samples, request.first)));
  }
}

Binding::Binding(const Description& description, const Description& first_description, const Binding& first)
    : shared_(first.shared_),
      samples_(first.samples_),
      inputs(description, first_description, first.inputs),
      results(description, first.results, shared_),
      launch_(first.launch_) {
  launch_.inputs = inputs.table().data();
  launch_.results = results.table().data();
  launch_.shared = &shared_;
}

void Binding::select(std::int64_t first, std::span<const abi::Count> rows) {
  select(first, std::ssize(rows));
  shared_.rows = rows.data();
}

void Binding::select(std::int64_t first, std::int64_t samples) {
  if (samples < 0 || samples > samples_.count.value_or(1)) throw std::logic_error("a part exceeds its run");
  launch_.first = first;
  launch_.samples = samples;
}

}  // namespace kernelc
