#include "runtime/row_layout.hpp"

namespace kernelc {

RowLayout::RowLayout(const Description& description, const abi::Launch& launch) {
  const auto bytes = [](const auto& info, const void* data) {
    return data != nullptr ? size_of(info.type) * element_count(info.shape) : 0;
  };
  for (std::size_t i = 0; i < description.inputs.size(); ++i) {
    const std::size_t size = bytes(description.inputs[i], launch.inputs[i].data);
    shared.push_back(launch.inputs[i].stride == 0 ? size : 0);
    inputs.push_back(size - shared.back());
  }
  for (std::size_t i = 0; i < description.results.size(); ++i)
    results.push_back(bytes(description.results[i], launch.results[i]));
}

}  // namespace kernelc
