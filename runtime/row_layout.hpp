#pragma once

#include <cstddef>
#include <vector>

#include "module/abi.hpp"
#include "module/description.hpp"

namespace kernelc {

/// Which of a launch's inputs and results are in the GPU's memory already.
struct Residence {
  std::vector<bool> inputs;
  std::vector<bool> results;
};

/// How a launch's arrays reach a GPU, by their positions in the description. All sizes are in bytes.
struct RowLayout {
  struct Column {
    std::size_t shared = 0;     ///< to copy once, for an input that the samples share
    std::size_t row = 0;        ///< to copy for each sample
    std::ptrdiff_t stride = 0;  ///< from row to row, in the launch's own array
    bool is_resident = false;   ///< then nothing is copied
  };

  /// With no `residence`, all are on the host.
  RowLayout(const Description& description, const abi::Launch& launch, const Residence* residence = nullptr);

  [[nodiscard]] std::size_t bytes_per_row() const;
  [[nodiscard]] std::size_t shared_bytes() const;

  std::vector<Column> inputs;
  std::vector<Column> results;
};

}  // namespace kernelc
