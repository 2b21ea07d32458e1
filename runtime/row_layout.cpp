#include "runtime/row_layout.hpp"

#include <algorithm>

#include "runtime/array_sizes.hpp"

namespace kernelc {

RowLayout::RowLayout(const Description& description, const abi::Launch& launch, const Residence* residence)
    : inputs(description.inputs.size()), results(description.results.size()) {
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const InputInfo& info = description.inputs[i];
    const std::size_t part = size_of(part_type(info.type));
    Column& column = inputs[i];
    column.stride = launch.inputs[i].stride * static_cast<std::ptrdiff_t>(part);
    column.is_resident = residence != nullptr && residence->inputs[i];
    if (column.is_resident) continue;
    std::size_t size = launch.inputs[i].size * part;
    if (info.kind == InputInfo::Kind::array || info.is_fitted())
      size = std::max<std::size_t>(size, abi::least_array_bytes);
    (column.stride == 0 ? column.shared : column.row) = size;
  }
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (launch.results[i] == nullptr) continue;
    const ResultInfo& info = description.results[i];
    const std::size_t size = size_of(info.type) * element_count(bound_shape(info, *launch.shared));
    const bool is_resident = residence != nullptr && residence->results[i];
    results[i] = {.row = is_resident ? 0 : size,
                  .stride = static_cast<std::ptrdiff_t>(size),
                  .is_resident = is_resident};
  }
}

std::size_t RowLayout::bytes_per_row() const {
  std::size_t bytes = 0;
  for (const Column& column : inputs) bytes += column.row;
  for (const Column& column : results) bytes += column.row;
  return bytes;
}

std::size_t RowLayout::shared_bytes() const {
  std::size_t bytes = 0;
  for (const Column& column : inputs) bytes += column.shared;
  return bytes;
}

}  // namespace kernelc
