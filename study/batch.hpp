// A run is made, and its results are taken, a batch at a time. Nothing that is made of them may depend on
// where the batches are cut.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runtime/array.hpp"
#include "study/lengths.hpp"
#include "study/sample_axis.hpp"

namespace kernelc::study {

/// One of a run's results.
struct Column {
  std::string name;
  DType type = DType::f64;
  Shape shape;  ///< for one sample
  /// Then its bytes are UTF-32 padded with zeros, as NumPy keeps text, and its type is `u8`.
  bool is_text = false;
  std::string size;  ///< the name of its first extent, if each sample has its own data of that size
  /// Set if those differ in length. The shape is then the longest one's.
  std::shared_ptr<const Lengths> lengths;

  [[nodiscard]] std::int64_t row_bytes() const { return bytes_of(type, shape); }
  /// Of one entry if it is ragged, and else of one sample. Statistics describe each element of that.
  [[nodiscard]] Shape unit_shape() const { return lengths ? without_sample_axis(shape) : shape; }
  /// How many of those the samples have.
  [[nodiscard]] std::int64_t units(std::int64_t first, std::int64_t rows) const {
    return lengths ? lengths->total(first, rows) : rows;
  }
  /// In a batch, which has no padding.
  [[nodiscard]] std::int64_t bytes(std::int64_t first, std::int64_t rows) const {
    return units(first, rows) * bytes_of(type, unit_shape());
  }
};

/// What running some samples took.
struct Effort {
  std::int64_t steps = 0;
  std::int64_t stiff_samples = 0;
  std::int64_t turned_stiff = 0;
  std::int64_t rounds = 0;
  double busy_lane_steps = 0;
  double lane_steps = 0;
  double seconds = 0;
  std::int64_t threads = 0;
  std::int64_t gpu_chunks = 0;
  std::int64_t gpu_bytes = 0;

  [[nodiscard]] double lane_use() const { return lane_steps > 0 ? busy_lane_steps / lane_steps : 1; }

  void add(const Effort& more) {
    steps += more.steps;
    stiff_samples += more.stiff_samples;
    turned_stiff += more.turned_stiff;
    rounds += more.rounds;
    busy_lane_steps += more.busy_lane_steps;
    lane_steps += more.lane_steps;
    seconds += more.seconds;
    threads = std::max(threads, more.threads);
    gpu_chunks += more.gpu_chunks;
    gpu_bytes = std::max(gpu_bytes, more.gpu_bytes);
  }
};

/// The results of the rows from `first`.
struct Batch {
  std::int64_t first = 0;
  std::int64_t rows = 0;
  /// One for each column, with room for at least `rows`. They belong to someone else.
  std::vector<const Array*> arrays;
  Effort effort;
  /// Likewise, or fewer. Where one is set, the array has the entries of all the rows, end to end.
  std::vector<const Lengths*> lengths;

  /// Where a row begins along the first axis of a column's array.
  [[nodiscard]] std::int64_t start(std::size_t column, std::int64_t row) const {
    return column < lengths.size() && lengths[column] != nullptr ? lengths[column]->total(first, row) : row;
  }
  [[nodiscard]] std::span<const std::byte> bytes(std::size_t column) const {
    const Array& array = *arrays[column];
    return array.bytes().first(start(column, rows) *
                               bytes_of(array.type(), without_sample_axis(array.shape())));
  }
};

[[nodiscard]] inline std::vector<const Lengths*> lengths_of(std::span<const Column> columns) {
  std::vector<const Lengths*> lengths;
  for (const Column& column : columns) lengths.push_back(column.lengths.get());
  return lengths;
}

/// Is given the batches in the order of their rows.
using TakeBatch = std::function<void(const Batch&)>;

/// Room for some rows of every column.
class BatchMemory {
 public:
  /// With no `first`, for any so many rows.
  BatchMemory(std::span<const Column> columns, std::int64_t rows, std::optional<std::int64_t> first = {})
      : lengths_(lengths_of(columns)) {
    for (const Column& column : columns) {
      const std::int64_t units =
          first ? column.units(*first, rows) : rows * (column.lengths ? column.shape[0] : 1);
      arrays.emplace_back(column.type, with_sample_axis(units, column.unit_shape()));
    }
  }

  [[nodiscard]] Batch batch(std::int64_t first, std::int64_t rows, const Effort& effort = {}) const {
    Batch batch{first, rows, {}, effort, lengths_};
    for (const Array& array : arrays) batch.arrays.push_back(&array);
    return batch;
  }

  std::vector<Array> arrays;

 private:
  std::vector<const Lengths*> lengths_;
};

}  // namespace kernelc::study
