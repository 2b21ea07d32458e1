#include "runtime/bound_inputs.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>

#include "runtime/array_sizes.hpp"
#include "runtime/conversion.hpp"
#include "support/nearest_name.hpp"

namespace kernelc {
namespace {

const InputInfo& declaration_of(const Input& input, const Description& description) {
  if (const InputInfo* info = description.find_input(input.name)) return *info;
  std::vector<std::string> names;
  for (const InputInfo& info : description.inputs) {
    if (info.is_for_users()) names.push_back(info.name);
  }
  throw Error(input.complaint(fmt::format("`{}` has no input `{}`; {}", description.name, input.name,
                                          suggestion(input.name, names))));
}

/// The stride with which generated code can read the values where they are, if there is one.
std::optional<abi::Count> stride_in_place(const View& values, const InputInfo& info, abi::Count size,
                                          bool per_sample) {
  const auto part_bytes = static_cast<abi::Count>(size_of(part_type(info.type)));
  const bool is_aligned = std::bit_cast<std::uintptr_t>(values.data) % part_bytes == 0;
  if (values.type != as_element(info.type) || !is_aligned || values.size() == 0) return std::nullopt;
  if (!values.is_dense(per_sample ? 1 : 0)) return std::nullopt;
  if (per_sample) {
    if (values.shape[0] == 1) return size;
    if (values.strides[0] % part_bytes != 0) return std::nullopt;
    return values.strides[0] / part_bytes;
  }
  const bool needs_padding =
      (info.kind == InputInfo::Kind::array || info.has_rows()) && size * part_bytes < abi::least_array_bytes;
  if (needs_padding || values.size() * parts_of(info.type) != size) return std::nullopt;
  return 0;
}

bool host_reads_shared_inputs(const Description& description) {
  return !description.refusals.empty() || std::ranges::any_of(description.inputs, &InputInfo::is_fitted);
}

// A sample may read an input after results have been written, so such an input is copied.
bool is_overwritten(const Input& input, std::span<const Output> outputs) {
  return std::ranges::any_of(outputs,
                             [&](const Output& output) { return output.values.may_overlap(input.values); });
}

void require_all_given(const Description& description, std::span<const Input* const> given) {
  std::vector<std::string> arrays;
  std::vector<std::string> params;
  std::vector<std::string> columns;
  bool lacks_end_time = false;
  for (std::size_t i = 0; i < given.size(); ++i) {
    const InputInfo& info = description.inputs[i];
    if (given[i] != nullptr || !info.is_for_users()) continue;
    if (info.kind == InputInfo::Kind::array) {
      arrays.push_back(info.name);
    } else if (info.has_rows()) {
      columns.push_back(info.name);
    } else if (info.required && info.kind == InputInfo::Kind::solve_key) {
      lacks_end_time = true;
    } else if (info.required) {
      params.push_back(info.name);
    }
  }
  std::vector<std::string> complaints;
  std::vector<std::string> options;
  if (!arrays.empty()) {
    complaints.push_back(
        fmt::format("needs the array{} `{}`", arrays.size() > 1 ? "s" : "", fmt::join(arrays, "`, `")));
    options.push_back(fmt::format("--set {}=@file.npy", arrays[0]));
  }
  if (!columns.empty()) {
    complaints.push_back(fmt::format("needs each sample's rows of `{}`", fmt::join(columns, "`, `")));
    options.emplace_back("--in table.csv --by ID");
  }
  if (!params.empty()) {
    complaints.push_back(fmt::format("has no default for `{}`", fmt::join(params, "`, `")));
    options.push_back(fmt::format("--set {}=1", params[0]));
  }
  if (lacks_end_time) {
    complaints.emplace_back("needs an end time: add `solve { t1 = 10 }`, or give `t1` or the times to save");
    options.emplace_back("--set solve.t1=10");
  }
  if (complaints.empty()) return;
  throw Omission(fmt::format("`{}` {}", description.name, fmt::join(complaints, ". It also ")),
                 fmt::to_string(fmt::join(options, " ")));
}

}  // namespace

bool is_per_sample(const Input& input, const InputInfo& info) {
  const Shape& shape = input.values.shape;
  if (shape.empty() || shape == info.shape) return false;
  if (Shape(shape.begin() + 1, shape.end()) == info.shape) return true;
  throw Error(input.complaint(
      fmt::format("`{}` has shape {}, but the model takes {} for all samples, or (N{}{}) for N of them",
                  input.name, to_string(shape), info.shape.empty() ? "a scalar" : to_string(info.shape),
                  info.shape.empty() ? "," : ", ", fmt::join(info.shape, ", "))));
}

BoundInputs::BoundInputs(const Description& description, const RunRequest& request,
                         const CallerDevice* device, SampleCount& samples, abi::Shared& shared)
    : sizes(description.sizes, shared.sizes),
      description_(description),
      outputs_(request.outputs),
      device_(device),
      given_(description.inputs.size()),
      table_(given_.size()),
      on_device_(given_.size()) {
  for (const Input& input : request.inputs) {
    const InputInfo& info = declaration_of(input, description);
    const std::size_t position = &info - description.inputs.data();
    if (std::exchange(given_[position], &input) != nullptr)
      throw Error(input.complaint(fmt::format("`{}` is given twice", info.name)));
    if (info.has_rows() || info.kind == InputInfo::Kind::length) continue;

    const View& values = input.values;
    const bool is_array = info.kind == InputInfo::Kind::array;
    const Shape shape = is_array ? sizes.bind(input, info) : info.shape;
    const bool per_sample = !is_array && is_per_sample(input, info);
    if (per_sample) samples.take_from(input);
    const abi::Count size = element_count(shape) * parts_of(info.type);

    const std::optional<abi::Count> stride = stride_in_place(values, info, size, per_sample);
    const bool is_shared_on_device = values.on_device && stride == 0;
    if (!stride || is_overwritten(input, outputs_) ||
        (is_shared_on_device && host_reads_shared_inputs(description))) {
      table_[position] = {add_conversion(position, info.type, per_sample ? values.shape : shape),
                          per_sample ? size : 0, size};
    } else {
      table_[position] = {values.data, *stride, size};
      on_device_[position] = values.on_device;
      host_can_share_work_ &= !is_shared_on_device;
    }
  }
  require_all_given(description, given_);
}

BoundInputs::BoundInputs(const Description& description, const Description& first_description,
                         const BoundInputs& first)
    : sizes(first.sizes),
      description_(description),
      device_(first.device_),
      table_(description.inputs.size()),
      on_device_(table_.size()),
      host_can_share_work_(first.host_can_share_work_) {
  follow(first_description, first);
}

void BoundInputs::follow(const Description& first_description, const BoundInputs& first) {
  std::map<std::string_view, std::size_t> positions;
  for (std::size_t i = 0; i < first_description.inputs.size(); ++i)
    positions.emplace(first_description.inputs[i].name, i);
  for (std::size_t i = 0; i < table_.size(); ++i) {
    if (description_.inputs[i].is_fitted()) continue;
    const std::size_t position = positions.at(description_.inputs[i].name);
    table_[i] = first.table_.at(position);
    on_device_[i] = first.on_device_[position];
  }
}

const void* BoundInputs::add_dense(std::size_t position, const Shape& shape) {
  const Input& input = *given_[position];
  const InputInfo& info = description_.inputs[position];
  if (!stride_in_place(input.values, info, element_count(shape) * parts_of(info.type), false) ||
      is_overwritten(input, outputs_))
    return add_conversion(position, info.type, shape);
  on_device_[position] = input.values.on_device;
  return input.values.data;
}

const void* BoundInputs::add_zeros(DType type, const Shape& shape) {
  const std::span bytes = zeros_.emplace_back(type, shape).bytes();
  std::ranges::fill(bytes, std::byte{});
  return bytes.data();
}

const void* BoundInputs::add_conversion(std::size_t position, DType type, const Shape& shape) {
  Conversion& conversion =
      conversions_.emplace_back(Conversion{position, *given_[position], Array(type, shape)});
  View& values = conversion.input.values;
  if (std::exchange(values.on_device, false) && values.size() > 0) {
    conversion.on_device = values.extent();
    conversion.fetched.emplace(DType::u8, Shape{std::ssize(conversion.on_device)});
    values.data = conversion.fetched->bytes().data() + (values.data - conversion.on_device.data());
  }
  refresh(conversion);
  return conversion.converted.bytes().data();
}

void BoundInputs::refresh(Conversion& conversion) const {
  if (conversion.fetched) device_->fetch(conversion.on_device, conversion.fetched->bytes().data());
  convert(conversion.input, conversion.converted);
}

void BoundInputs::read_again() {
  for (Conversion& conversion : conversions_) refresh(conversion);
}

void BoundInputs::read_again(std::size_t position) {
  for (Conversion& conversion : conversions_) {
    if (conversion.position == position) refresh(conversion);
  }
}

void BoundInputs::unbind_fitted(const Description& description) {
  for (std::size_t position = 0; position < table_.size(); ++position) {
    if (description.inputs[position].is_fitted()) table_[position] = {};
  }
}

void BoundInputs::bind_fitted(std::size_t position, const Array& values) {
  table_[position] = {.data = values.bytes().data(),
                      .size = static_cast<abi::Count>(values.size()) * parts_of(values.type())};
}

}  // namespace kernelc
