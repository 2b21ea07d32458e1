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
    /// Of the samples from `first`, and from the first of all.
    [[nodiscard]] std::int64_t rows(std::int64_t first, std::int64_t samples) const {
      return starts != nullptr ? starts[first + samples] - starts[first] : samples;
    }
    [[nodiscard]] std::ptrdiff_t offset(std::int64_t first) const { return rows(0, first) * stride; }
    /// What any `samples` consecutive ones from `first` up to `end` take on the device.
    [[nodiscard]] std::size_t room(std::int64_t first, std::int64_t end, std::int64_t samples) const;

    std::size_t shared = 0;     ///< to copy once, for an input that the samples share
    std::size_t row = 0;        ///< to copy for each row
    std::ptrdiff_t stride = 0;  ///< from row to row, in the launch's own array
    std::size_t least = 0;      ///< that the code may read, however few the rows
    /// Each sample's first row, and the end of the last one's. Null if each has one.
    const abi::Count* starts = nullptr;
    bool holds_starts = false;
    bool is_resident = false;   ///< then nothing is copied
    bool is_scratch = false;    ///< likewise, but it needs room
    bool is_read_only = false;  ///< a result that goes to the device, and not back
  };

  /// With no `residence`, all are on the host.
  RowLayout(const Description& description, const abi::Launch& launch, const Residence* residence = nullptr);

  [[nodiscard]] static Column column_of(const ResultInfo& info, const Description& description,
                                        const abi::Launch& launch);

  /// For a sample of average length.
  [[nodiscard]] std::size_t bytes_per_row() const;
  [[nodiscard]] std::size_t shared_bytes() const;

  std::vector<Column> inputs;
  std::vector<Column> results;

 private:
  std::int64_t samples_;
};

}  // namespace kernelc
