#include "study/results/held_results.hpp"

#include "study/results/padding.hpp"
#include "support/free_memory.hpp"

namespace kernelc::study {

void HeldResults::for_each_batch(std::span<const Column> columns, const TakeBatch& take) const {
  const std::vector<View> whole = views();
  const std::int64_t samples = whole.front().shape.front();
  const auto row_bytes = static_cast<std::int64_t>(ResultsInMemory::bytes_for(columns, 1));
  const std::int64_t step = std::min(samples, 1 + (4 << 20) / row_bytes);
  BatchMemory memory(columns, step);
  for (std::int64_t first = 0; first < samples; first += step) {
    const std::int64_t rows = std::min(step, samples - first);
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const std::int64_t stride = columns[i].row_bytes();
      copy_without_padding(columns[i], first, std::span(whole[i].data + first * stride, rows * stride),
                           memory.arrays[i]);
    }
    release_memory();
    take(memory.batch(first, rows));
  }
}

double ResultsInMemory::bytes_for(std::span<const Column> columns, std::int64_t samples) {
  double bytes = 0;
  for (const Column& column : columns)
    bytes += bytes_needed(column.type, with_sample_axis(samples, column.shape));
  return bytes;
}

ResultsInMemory::ResultsInMemory(std::span<const Column> columns, std::int64_t samples,
                                 std::string_view purpose)
    : columns_(columns.begin(), columns.end()) {
  require_memory(bytes_for(columns, samples), purpose, "`--out DIR/` writes results as they come");
  for (const Column& column : columns)
    arrays_.emplace_back(column.type, with_sample_axis(samples, column.shape));
}

void ResultsInMemory::take(const Batch& batch) {
  for (std::size_t i = 0; i < arrays_.size(); ++i) {
    for_each_padded(batch, i, columns_[i], [&](std::int64_t first, std::span<const std::byte> rows) {
      std::ranges::copy(rows, arrays_[i].bytes().begin() + first * columns_[i].row_bytes());
    });
  }
}

}  // namespace kernelc::study
