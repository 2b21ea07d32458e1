#pragma once

#include <cstdint>
#include <string_view>

#include "study/files/stored_array.hpp"
#include "study/text/part.hpp"

namespace kernelc::study {

/// Builds an array of rows from text when their number is not known ahead.
class RowCollector {
 public:
  RowCollector(DType type, const Shape& row_shape);

  /// Stores into the row under way, and throws what `parse_element` does.
  void set(std::int64_t position, Part part, std::string_view text);
  void end_row();

  [[nodiscard]] StoredArray finish() && { return std::move(rows_); }

 private:
  Array row_;
  StoredArray rows_;
};

}  // namespace kernelc::study
