#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "cli/text/part.hpp"
#include "runtime/array.hpp"

namespace kernelc::cli {

/// Builds an array of rows from text when their number is not known ahead, as with a pipe. It grows in
/// blocks and frees each as it is copied out, so the values are never in memory twice.
class RowCollector {
 public:
  RowCollector(DType type, Shape row_shape);

  void add_row();
  /// Stores into the newest row, and throws what `parse_element` does.
  void set(std::int64_t position, Part part, std::string_view text);

  [[nodiscard]] Array finish() &&;

 private:
  DType type_;
  Shape row_shape_;
  std::int64_t row_size_;
  std::int64_t rows_per_block_;
  std::int64_t rows_ = 0;
  std::int64_t row_start_ = 0;  ///< in the last block
  std::vector<Array> blocks_;
};

}  // namespace kernelc::cli
