#include "runtime/bound_rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <limits>

#include "support/error.hpp"
#include "support/free_memory.hpp"

namespace kernelc {
namespace {

constexpr abi::Count most_rows_in_all = abi::Count{1} << 48;

bool has_sample_axis(const Input& input, const InputInfo& info) {
  return input.values.shape.size() == info.shape.size() + 1;
}

Shape with_rows(Shape shape, std::int64_t rows) {
  shape[0] = rows;
  return shape;
}

/// Results that lie end to end do not show it.
std::int64_t settle_samples(SampleCount& samples, const Description& description, const RunRequest& request,
                            const BoundInputs& inputs) {
  for (const Output& output : request.outputs) {
    const ResultInfo* info = description.find_result(output.name);
    const InputInfo* length =
        info != nullptr ? description.input_of_size(InputInfo::Kind::length, info->shape) : nullptr;
    const bool is_flat = length != nullptr && inputs.given(length - description.inputs.data()) != nullptr;
    if (!output.values.shape.empty() && !is_flat) samples.take_from(output);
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

BoundRows::BoundRows(const Description& description, const RunRequest& request, BoundInputs& inputs,
                     SampleCount& samples, abi::Shared& shared)
    : description_(description), inputs_(inputs), shared_(shared), result_rows_(description.sizes.size()) {
  for (const InputInfo& info : description.inputs) {
    if (info.kind == InputInfo::Kind::start) add_size(info, samples);
  }
  samples_ = settle_samples(samples, description, request, inputs);
  for (Size& size : sizes_) {
    require_memory(bytes_needed(DType::i64, {samples_}), "the samples' lengths", "run the samples in parts");
    size.starts.resize(samples_ + 1);
    size.has_lengths ? bind_given_lengths(size, request.has_spare_rows) : bind_equal_lengths(size);
    shared.sizes[size.number] = size.longest;
    const InputInfo* start = description.input_of_size(InputInfo::Kind::start, {named_extent(size.number)});
    inputs.bind(position_of(*start), {size.starts.data(), 1, 1});
  }
}

BoundRows::BoundRows(const Description& description, BoundInputs& inputs, const BoundRows& first)
    : description_(description),
      inputs_(inputs),
      shared_(first.shared_),
      samples_(first.samples_),
      result_rows_(first.result_rows_) {}

void BoundRows::add_size(const InputInfo& start, SampleCount& samples) {
  Size& size = sizes_.emplace_back(Size{.number = static_cast<std::size_t>(start.source)});
  for (const InputInfo& info : description_.inputs) {
    const std::size_t position = position_of(info);
    const Input* input = inputs_.given(position);
    if (info.kind == InputInfo::Kind::length && info.source == start.source) {
      size.length = position;
      size.has_lengths = input != nullptr;
      if (input != nullptr && is_per_sample(*input, info)) samples.take_from(*input);
    } else if (info.has_rows() && size_named_by(info.shape[0]) == size.number) {
      size.params.push_back(position);
      inputs_.sizes.require_rows(*input, info);
      if (has_sample_axis(*input, info)) samples.take_from(*input);
    }
  }
}

void BoundRows::bind_equal_lengths(Size& size) {
  for (const std::size_t position : size.params) {
    const Input& input = *inputs_.given(position);
    const InputInfo& info = description_.inputs[position];
    if (!input.values.shape.empty())
      inputs_.sizes.bind_size(size.number, input.values.shape[has_sample_axis(input, info) ? 1 : 0], input,
                              info);
  }
  size.longest = inputs_.sizes.require_bound(size.number, *inputs_.given(size.params[0]),
                                             description_.inputs[size.params[0]]);
  if (size.longest > most_rows_in_all / std::max<std::int64_t>(samples_, 1))
    throw Error(
        fmt::format("the samples have too many rows of `{}` to count", description_.sizes[size.number]));
  for (std::int64_t sample = 0; sample <= samples_; ++sample) size.starts[sample] = sample * size.longest;
  if (size.length) inputs_.bind(*size.length, {&size.longest, 0, 1});
  for (const std::size_t position : size.params) {
    const InputInfo& info = description_.inputs[position];
    const bool is_shared = !has_sample_axis(*inputs_.given(position), info);
    bind_param(position, with_rows(info.shape, size.longest * (is_shared ? 1 : samples_)), is_shared);
  }
}

void BoundRows::bind_given_lengths(Size& size, bool has_spare_rows) {
  const Input& given = *inputs_.given(*size.length);
  inputs_.bind(*size.length, {inputs_.add_conversion(*size.length, DType::i64, {samples_}), 1, 1});
  find_starts(size, samples_);
  const std::span lengths = lengths_of(size);
  size.longest = lengths.empty() ? 0 : std::ranges::max(lengths);
  size.room = has_spare_rows ? inputs_.given(size.params[0])->values.shape.at(0) : size.starts.back();
  result_rows_[size.number] = size.room;
  for (const std::size_t position : size.params) {
    const InputInfo& info = description_.inputs[position];
    const Input& input = *inputs_.given(position);
    const Shape& shape = input.values.shape;
    if (has_sample_axis(input, info) && shape[1] >= size.longest) {
      const void* data = size.room > 0 ? inputs_.add_conversion(position, info.type, shape)
                                       : inputs_.add_zeros(info.type, with_rows(info.shape, 1));
      inputs_.bind(position,
                   {data, 1, element_count(with_rows(info.shape, size.room)) * parts_of(info.type)});
      drop_padding(size, size.padded.emplace_back(position));
    } else if (shape.size() == info.shape.size() && shape[0] == size.room) {
      bind_param(position, shape, false);
    } else if (shape.empty() || (shape.size() == info.shape.size() &&
                                 std::ranges::count(lengths, shape[0]) == std::ssize(lengths))) {
      bind_param(position, with_rows(info.shape, shape.empty() ? size.longest : shape[0]), true);
    } else {
      throw Error(input.complaint(
          fmt::format("`{}` has shape {}, but the lengths in {} add up to {}, and the longest is {}",
                      input.name, to_string(shape), given.mention(), size.room, size.longest)));
    }
  }
}

std::span<const abi::Count> BoundRows::lengths_of(const Size& size) const {
  return {static_cast<const abi::Count*>(inputs_.table()[*size.length].data),
          static_cast<std::size_t>(samples_)};
}

void BoundRows::find_starts(Size& size, std::int64_t samples) const {
  const std::span lengths = lengths_of(size);
  for (std::int64_t sample = 0; sample < samples; ++sample) {
    if (lengths[sample] < 0 || lengths[sample] >= most_rows_in_all - size.starts[sample]) {
      const Input& given = *inputs_.given(*size.length);
      throw Error(given.complaint(fmt::format("`{}` counts each sample's rows, but element {} is {}",
                                              given.name, sample, lengths[sample])));
    }
    size.starts[sample + 1] = size.starts[sample] + lengths[sample];
  }
}

// A sample with no rows reads the first of all, so there must be one.
void BoundRows::bind_param(std::size_t position, const Shape& shape, bool is_shared) {
  const InputInfo& info = description_.inputs[position];
  const abi::Count size = element_count(shape) * parts_of(info.type);
  const void* data =
      size == 0 ? inputs_.add_zeros(info.type, with_rows(shape, 1)) : inputs_.add_dense(position, shape);
  inputs_.bind(position, {data, is_shared ? 0 : 1, size});
}

void BoundRows::drop_padding(const Size& size, std::size_t position) const {
  const InputInfo& info = description_.inputs[position];
  const std::size_t row_bytes = size_of(info.type) * element_count(with_rows(info.shape, 1));
  const std::int64_t padded = inputs_.given(position)->values.shape[1];
  auto* rows = static_cast<std::byte*>(const_cast<void*>(inputs_.table()[position].data));
  for (std::int64_t sample = 0; sample < samples_; ++sample) {
    std::memmove(rows + size.starts[sample] * row_bytes, rows + sample * padded * row_bytes,
                 (size.starts[sample + 1] - size.starts[sample]) * row_bytes);
  }
}

void BoundRows::read_again() {
  for (const Size& size : sizes_) {
    for (std::int64_t sample = 0; size.has_lengths && sample < samples_; ++sample) {
      if (lengths_of(size)[sample] == size.starts[sample + 1] - size.starts[sample]) continue;
      throw Error(fmt::format("the lengths in `{}` have changed since the run was prepared; prepare again",
                              description_.sizes[size.number]));
    }
    for (const std::size_t position : size.padded) drop_padding(size, position);
  }
}

void BoundRows::read_part(std::int64_t samples) {
  for (Size& size : sizes_) {
    for (const std::size_t position : size.params) inputs_.read_again(position);
    if (!size.has_lengths) continue;
    inputs_.read_again(*size.length);
    find_starts(size, samples);
    if (size.starts[samples] > size.room || !size.padded.empty())
      throw std::logic_error("a part's rows do not fit its run");
  }
}

Shape BoundRows::shape_of(const ResultInfo& result) const {
  Shape shape = bound_shape(result, shared_);
  const bool is_named = !shape.empty() && result.shape[0] < 0;
  if (const auto rows = is_named ? result_rows_[size_named_by(result.shape[0])] : std::nullopt)
    return with_rows(shape, *rows);
  shape.insert(shape.begin(), samples_);
  return shape;
}

}  // namespace kernelc
