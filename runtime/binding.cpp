#include "runtime/binding.hpp"

#include <algorithm>
#include <stdexcept>

#include "runtime/strata.hpp"

namespace kernelc {
Binding::Binding(const Description& description, const RunRequest& request, const CallerDevice* device)
    : samples_{request.samples},
      inputs(description, request, device, samples_, shared_),
      rows(description, request, inputs, samples_, shared_),
      results(description, request, device, inputs.table(), rows),
      description_(description),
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
      description_(description),
      launch_(first.launch_) {
  launch_.inputs = inputs.table().data();
  launch_.results = results.table().data();
  launch_.shared = &shared_;
}

void Binding::look_at(std::int64_t row, std::int64_t samples) {
  if (!whole_)
    whole_ = {
        {inputs.table().begin(), inputs.table().end()}, RowLayout(description_, launch_), launch_.first};
  for (std::size_t i = 0; i < whole_->inputs.size(); ++i) {
    const RowLayout::Column& column = whole_->layout.inputs[i];
    abi::Input input = whole_->inputs[i];
    // A window with no rows still reads one, which the end of an array does not have.
    if (input.data != nullptr && column.rows(row, samples) > 0)
      input.data = static_cast<const std::byte*>(input.data) + column.offset(row);
    if (column.holds_starts) {
      const auto* all = static_cast<const abi::Count*>(input.data);
      std::vector<abi::Count>& starts = window_starts_[i];
      starts.resize(samples + 1);
      std::transform(all, all + samples + 1, starts.begin(), [&](abi::Count start) { return start - *all; });
      input.data = starts.data();
    }
    inputs.bind(i, input);
  }
  select(whole_->first + row, samples);
}

void Binding::follow(const Description& first_description, const Binding& first) {
  std::ranges::copy(first.shared_.sizes, shared_.sizes);
  inputs.follow(first_description, first.inputs);
  results.follow(first.results);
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
