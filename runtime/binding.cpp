#include "runtime/binding.hpp"

#include <stdexcept>

#include "runtime/strata.hpp"

namespace kernelc {
Binding::Binding(const Description& description, const RunRequest& request, const CallerDevice* device)
    : samples_{request.samples},
      inputs(description, request, device, samples_, shared_),
      rows(description, request, inputs, samples_, shared_),
      results(description, request, device, inputs.table(), rows),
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
      rows(description, inputs, first.rows),
      results(description, first.results, rows),
      launch_(first.launch_) {
  launch_.inputs = inputs.table().data();
  launch_.results = results.table().data();
  launch_.shared = &shared_;
}

void Binding::select(std::int64_t first, std::span<const abi::Count> listed) {
  select(first, std::ssize(listed));
  shared_.rows = listed.data();
}

void Binding::select(std::int64_t first, std::int64_t samples) {
  if (samples < 0 || samples > samples_.count.value_or(1)) throw std::logic_error("a part exceeds its run");
  launch_.first = first;
  launch_.samples = samples;
}

}  // namespace kernelc
