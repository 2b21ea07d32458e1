#include "runtime/row_layout.hpp"

#include <algorithm>

#include "runtime/array_sizes.hpp"

namespace kernelc {

RowLayout::RowLayout(const Description& description, const abi::Launch& launch) {
  for (std::size_t i = 0; i < description.inputs.size(); ++i) {
    const InputInfo& info = description.inputs[i];
    std::size_t size = launch.inputs[i].size * size_of(part_type(info.type));
    if (info.kind == InputInfo::Kind::array || info.is_fitted())
      size = std::max<std::size_t>(size, abi::least_array_bytes);
    shared.push_back(launch.inputs[i].stride == 0 ? size : 0);
    inputs.push_back(size - shared.back());
  }
  for (std::size_t i = 0; i < description.results.size(); ++i) {
    const ResultInfo& info = description.results[i];
    const std::size_t size = size_of(info.type) * element_count(bound_shape(info, *launch.shared));
    results.push_back(launch.results[i] != nullptr ? size : 0);
  }
}

}  // namespace kernelc
