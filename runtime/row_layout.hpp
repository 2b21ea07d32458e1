#pragma once

#include <cstddef>
#include <numeric>
#include <vector>

#include "module/abi.hpp"
#include "module/description.hpp"

namespace kernelc {

/// How many bytes each of a launch's arrays has, by its position in the description. An absent one has 0.
struct RowLayout {
  RowLayout(const Description& description, const abi::Launch& launch);

  [[nodiscard]] std::size_t bytes_per_row() const {
    return std::reduce(inputs.begin(), inputs.end()) + std::reduce(results.begin(), results.end());
  }
  [[nodiscard]] std::size_t shared_bytes() const { return std::reduce(shared.begin(), shared.end()); }

  std::vector<std::size_t> shared;   ///< in all, for an input that the samples share
  std::vector<std::size_t> inputs;   ///< in each row, for the others
  std::vector<std::size_t> results;  ///< in each row
};

}  // namespace kernelc
