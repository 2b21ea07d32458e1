#pragma once

#include <span>

#include "study/batch.hpp"
#include "study/files/atomic_file.hpp"
#include "study/text/part.hpp"

namespace kernelc::study {

/// Writes a row for each sample and a column for each element, or two for a complex one.
class CsvWriter {
 public:
  /// Writes the header. The `times`, if any, end each row as `t`.
  CsvWriter(AtomicFile& file, std::span<const Column> columns, const Array* times = nullptr);

  void take(const Batch& batch);

 private:
  struct Cell {
    std::size_t column;
    std::int64_t position;  ///< within one sample
    std::int64_t stride;
    Part part;
    bool is_text;
  };

  AtomicFile& file_;
  std::vector<Cell> cells_;
  std::string end_of_row_;
};

}  // namespace kernelc::study
