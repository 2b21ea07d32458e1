#pragma once

#include <functional>

#include "runtime/array.hpp"
#include "study/files/spool.hpp"

namespace kernelc::study {

/// An array that may be larger than memory, and is read some rows at a time.
struct StoredArray {
  static StoredArray copy_of(const Array& array);

  [[nodiscard]] std::int64_t row_bytes() const;
  /// Fills `rows` in row-major order.
  void read_rows(std::int64_t first, std::span<std::byte> rows) const;
  void for_each_row(
      const std::function<void(std::int64_t row, std::span<const std::byte> cells)>& take) const;
  [[nodiscard]] Array load() const;

  DType type;
  Shape shape;
  bool is_fortran_order = false;
  Spool bytes;
};

/// The row-major position of the element that comes at `index` in Fortran's order.
[[nodiscard]] std::int64_t from_fortran_order(const Shape& shape, std::int64_t index);

}  // namespace kernelc::study
