#include "study/files/stored_array.hpp"

#include <algorithm>

#include "study/sample_axis.hpp"

namespace kernelc::study {

StoredArray StoredArray::copy_of(const Array& array) {
  StoredArray stored{array.type(), array.shape()};
  stored.bytes.append(array.bytes());
  return stored;
}

std::int64_t StoredArray::row_bytes() const { return bytes_of(type, without_sample_axis(shape)); }

void StoredArray::read_rows(std::int64_t first, std::span<std::byte> rows) const {
  const std::int64_t stride = row_bytes();
  if (!is_fortran_order || rows.empty()) return bytes.read(first * stride, rows);

  const Shape row_shape = without_sample_axis(shape);
  const std::int64_t size = bytes_of(type, {});
  const std::int64_t count = std::ssize(rows) / stride;
  std::vector<std::byte> column(count * size);
  for (std::int64_t index = 0; index < element_count(row_shape); ++index) {
    bytes.read((index * shape[0] + first) * size, column);
    std::byte* const top = &rows[from_fortran_order(row_shape, index) * size];
    for (std::int64_t row = 0; row < count; ++row) std::copy_n(&column[row * size], size, top + row * stride);
  }
}

void StoredArray::for_each_row(
    const std::function<void(std::int64_t, std::span<const std::byte>)>& take) const {
  const std::int64_t width = row_bytes();
  const std::int64_t step = 1 + (1 << 20) / std::max<std::int64_t>(width, 1);
  std::vector<std::byte> block;
  for (std::int64_t row = 0; row < shape[0]; ++row) {
    if (row % step == 0) {
      block.resize(std::min(step, shape[0] - row) * width);
      read_rows(row, block);
    }
    take(row, std::span(block).subspan(row % step * width, width));
  }
}

Array StoredArray::load() const {
  Array array(type, shape);
  if (shape.empty()) {
    bytes.read(0, array.bytes());
  } else {
    read_rows(0, array.bytes());
  }
  return array;
}

std::int64_t from_fortran_order(const Shape& shape, std::int64_t index) {
  std::int64_t position = 0;
  for (const std::int64_t extent : shape) {
    position = position * extent + index % extent;
    index /= extent;
  }
  return position;
}

}  // namespace kernelc::study
