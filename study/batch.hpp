// A run is made, and its results are taken, a batch at a time. Nothing that is made of them may depend on
// where the batches are cut.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "runtime/array.hpp"
#include "study/sample_axis.hpp"

namespace kernelc::study {

/// One of a run's results.
struct Column {
  std::string name;
  DType type = DType::f64;
  Shape shape;  ///< for one sample
  /// Then its bytes are UTF-32 padded with zeros, as NumPy keeps text, and its type is `u8`.
  bool is_text = false;

  [[nodiscard]] std::int64_t row_bytes() const { return bytes_of(type, shape); }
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

  [[nodiscard]] std::span<const std::byte> bytes(std::size_t column) const {
    const Array& array = *arrays[column];
    return array.bytes().first(rows * bytes_of(array.type(), without_sample_axis(array.shape())));
  }
};

/// Is given the batches in the order of their rows.
using TakeBatch = std::function<void(const Batch&)>;

/// Room for some rows of every column.
class BatchMemory {
 public:
  BatchMemory(std::span<const Column> columns, std::int64_t rows) {
    for (const Column& column : columns)
      arrays.emplace_back(column.type, with_sample_axis(rows, column.shape));
  }

  [[nodiscard]] Batch batch(std::int64_t first, std::int64_t rows, const Effort& effort = {}) const {
    Batch batch{first, rows, {}, effort};
    for (const Array& array : arrays) batch.arrays.push_back(&array);
    return batch;
  }

  std::vector<Array> arrays;
};

}  // namespace kernelc::study
