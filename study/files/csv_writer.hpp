#pragma once

#include <span>

#include "study/batch.hpp"
#include "study/files/atomic_file.hpp"
#include "study/text/part.hpp"

namespace kernelc::study {

/// Writes a row for each sample and a column for each element, or two for a complex one. If results have a
/// size of the sample's own, there is a row for each entry instead, and the other results are repeated.
class CsvWriter {
 public:
  /// Writes the header. The `times`, if any, end each row as `t`.
  CsvWriter(AtomicFile& file, std::span<const Column> columns, const Array* times = nullptr);

  void take(const Batch& batch);

 private:
  struct Cell {
    std::size_t column;
    std::int64_t position;  ///< within one sample, or one entry
    std::int64_t stride;
    Part part;
    bool is_text;
    bool is_of_entry;
  };

  static void append(std::string& line, const Cell& cell, const Batch& batch, std::int64_t unit);

  AtomicFile& file_;
  std::vector<Cell> cells_;
  std::string end_of_row_;
  std::optional<Column> sized_;  ///< one of those that have entries
};

}  // namespace kernelc::study
