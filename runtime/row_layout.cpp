#include "runtime/row_layout.hpp"

#include <algorithm>

#include "runtime/array_sizes.hpp"

namespace kernelc {
namespace {

const abi::Count* starts_for(const Shape& shape, const Description& description, const abi::Launch& launch) {
  const InputInfo* start = description.input_of_size(InputInfo::Kind::start, shape);
  return static_cast<const abi::Count*>(launch.inputs[start - description.inputs.data()].data);
}

std::size_t bytes_in_a_row(DType type, const Shape& shape) {
  return size_of(type) * element_count({shape.begin() + 1, shape.end()});
}

RowLayout::Column column_of_input(const InputInfo& info, const abi::Input& input,
                                  const Description& description, const abi::Launch& launch) {
  const std::size_t part = size_of(part_type(info.type));
  const std::size_t size = input.size * part;
  if (info.is_unread) return {};
  if (info.has_rows()) {
    const std::size_t row = bytes_in_a_row(info.type, info.shape);
    const std::size_t least = std::max<std::size_t>(row, abi::least_array_bytes);
    if (input.stride == 0) return {.shared = std::max(size, least)};
    return {.row = row,
            .stride = static_cast<std::ptrdiff_t>(row),
            .least = least,
            .starts = starts_for(info.shape, description, launch)};
  }
  if (info.kind == InputInfo::Kind::array || info.is_fitted())
    return {.shared = std::max<std::size_t>(size, abi::least_array_bytes)};
  if (input.stride == 0) return {.shared = size};
  return {.row = size,
          .stride = input.stride * static_cast<std::ptrdiff_t>(part),
          .holds_starts = info.kind == InputInfo::Kind::start};
}

}  // namespace

RowLayout::Column RowLayout::column_of(const ResultInfo& info, const Description& description,
                                       const abi::Launch& launch) {
  Column column{.is_scratch = info.kind == ResultInfo::Kind::scratch,
                .is_read_only = info.kind == ResultInfo::Kind::cotangent};
  if (column.is_scratch) column.least = bytes_in_a_row(info.type, info.shape);
  if (description.is_ragged(info.shape)) column.starts = starts_for(info.shape, description, launch);
  column.row = column.starts != nullptr
                   ? bytes_in_a_row(info.type, info.shape)
                   : size_of(info.type) * element_count(bound_shape(info, *launch.shared));
  column.stride = static_cast<std::ptrdiff_t>(column.row);
  return column;
}

std::size_t RowLayout::Column::room(std::int64_t first, std::int64_t end, std::int64_t samples) const {
  std::int64_t most = starts != nullptr ? 0 : samples;
  for (; starts != nullptr && first < end; ++first)
    most = std::max(most, rows(first, std::min(samples, end - first)));
  return is_resident ? 0 : shared + std::max(least, most * row);
}

RowLayout::RowLayout(const Description& description, const abi::Launch& launch, const Residence* residence)
    : results(description.results.size()), samples_(launch.samples) {
  const auto leave_in_place = [](Column& column) {
    column.is_resident = true;
    column.shared = column.row = 0;
  };
  for (std::size_t i = 0; i < description.inputs.size(); ++i) {
    inputs.push_back(column_of_input(description.inputs[i], launch.inputs[i], description, launch));
    if (residence != nullptr && residence->inputs[i]) leave_in_place(inputs[i]);
  }
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (launch.results[i] == nullptr) continue;
    results[i] = column_of(description.results[i], description, launch);
    if (residence != nullptr && residence->results[i]) leave_in_place(results[i]);
  }
}

std::size_t RowLayout::bytes_per_row() const {
  const std::int64_t samples = std::max<std::int64_t>(samples_, 1);
  std::size_t bytes = 0;
  for (const std::vector<Column>* columns : {&inputs, &results}) {
    for (const Column& column : *columns)
      bytes += column.starts != nullptr ? column.row * column.rows(0, samples_) / samples : column.row;
  }
  return bytes;
}

std::size_t RowLayout::shared_bytes() const {
  std::size_t bytes = 0;
  for (const Column& column : inputs) bytes += column.shared;
  return bytes;
}

}  // namespace kernelc
