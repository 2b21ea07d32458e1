#include "study/results/padding.hpp"

#include <limits>

namespace kernelc::study {
namespace {

void fill_with_padding(Array& values) {
  const std::span bytes = values.bytes();
  const auto fill = [&]<class T>(T value) {
    std::ranges::fill(std::span(reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)), value);
  };
  switch (part_type(values.type())) {
    case DType::f64: return fill(std::numeric_limits<double>::quiet_NaN());
    case DType::f32: return fill(std::numeric_limits<float>::quiet_NaN());
    default: return fill(std::byte{});
  }
}

}  // namespace

void for_each_padded(const Batch& batch, std::size_t position, const Column& column,
                     const std::function<void(std::int64_t, std::span<const std::byte>)>& take) {
  std::span entries = batch.bytes(position);
  if (!column.lengths || column.row_bytes() == 0) return take(batch.first, entries);
  const std::int64_t step = std::min(batch.rows, 1 + (1 << 20) / column.row_bytes());
  Array padded(column.type, with_sample_axis(step, column.shape));
  for (std::int64_t done = 0; done < batch.rows; done += step) {
    const std::int64_t rows = std::min(step, batch.rows - done);
    fill_with_padding(padded);
    for (std::int64_t row = 0; row < rows; ++row) {
      const std::int64_t bytes = column.bytes(batch.first + done + row, 1);
      std::ranges::copy(entries.first(bytes), padded.bytes().begin() + row * column.row_bytes());
      entries = entries.subspan(bytes);
    }
    take(batch.first + done, padded.bytes().first(rows * column.row_bytes()));
  }
}

void copy_without_padding(const Column& column, std::int64_t first, std::span<const std::byte> rows,
                          Array& into) {
  auto next = into.bytes().begin();
  if (!column.lengths) return static_cast<void>(std::ranges::copy(rows, next));
  for (; !rows.empty(); rows = rows.subspan(column.row_bytes()))
    next = std::ranges::copy(rows.first(column.bytes(first++, 1)), next).out;
}

}  // namespace kernelc::study
