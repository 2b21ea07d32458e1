#pragma once

#include <cstring>

#include "module/status.hpp"
#include "study/batch.hpp"
#include "tests/study/expectations.hpp"

namespace kernelc::testing {

/// Results from formulas, which can be handed out in batches of any size.
class MadeUpRun {
 public:
  explicit MadeUpRun(std::int64_t count) : samples(count), columns{{"status", DType::u8, {}}} {
    std::ranges::fill(arrays_.emplace_back(DType::u8, Shape{count}).bytes(), std::byte{0});
  }

  void add(const std::string& name, const Shape& shape,
           const std::function<double(std::int64_t sample, std::int64_t position)>& value) {
    const std::span values = add({name, DType::f64, shape}).elements<double>();
    const std::int64_t size = element_count(shape);
    for (std::int64_t i = 0; i < std::ssize(values); ++i) values[i] = value(i / size, i % size);
  }

  void add_text(const std::string& name, const std::vector<std::u32string>& texts) {
    const std::size_t bytes =
        sizeof(char32_t) * std::ranges::max(texts, {}, [](const auto& text) { return text.size(); }).size();
    const std::span cells = add({name, DType::u8, {static_cast<std::int64_t>(bytes)}, true}).bytes();
    std::ranges::fill(cells, std::byte{0});
    for (std::size_t i = 0; i < texts.size(); ++i)
      std::memcpy(&cells[i * bytes], texts[i].data(), texts[i].size() * sizeof(char32_t));
  }

  void fail(std::int64_t sample) {
    arrays_.back().bytes()[sample] = static_cast<std::byte>(Status::non_finite);
  }

  void for_each_batch(std::int64_t most_rows, const study::TakeBatch& take) const {
    study::BatchMemory memory(columns, most_rows);
    for (std::int64_t first = 0; first < samples; first += most_rows) {
      const std::int64_t rows = std::min(most_rows, samples - first);
      for (std::size_t i = 0; i < columns.size(); ++i) {
        const std::int64_t bytes = columns[i].row_bytes();
        std::ranges::copy(arrays_[i].bytes().subspan(first * bytes, rows * bytes),
                          memory.arrays[i].bytes().begin());
      }
      take(memory.batch(first, rows));
    }
  }

  std::int64_t samples;
  std::vector<study::Column> columns;  ///< `status` is the last

 private:
  Array& add(const study::Column& column) {
    columns.insert(columns.end() - 1, column);
    return *arrays_.emplace(arrays_.end() - 1, column.type, study::with_sample_axis(samples, column.shape));
  }

  std::vector<Array> arrays_;
};

}  // namespace kernelc::testing
