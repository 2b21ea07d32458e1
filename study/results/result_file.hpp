#pragma once

#include <filesystem>
#include <optional>

#include "study/batch.hpp"
#include "study/files/csv_writer.hpp"
#include "study/results/held_results.hpp"

namespace kernelc::study {

struct Destination {
  enum class Format { npz, csv, folder };

  std::filesystem::path path;
  Format format = Format::npz;
};

/// A .csv, which is written as the batches come, or a .npz, which is written whole at the end.
class ResultFile {
 public:
  /// `times` may be null. It and the columns must outlive this.
  ResultFile(const Destination& destination, std::span<const Column> columns, const Array* times);

  void take(const Batch& batch);
  /// Only a .npz needs the `results`.
  void commit(const HeldResults* results);

 private:
  AtomicFile file_;
  std::span<const Column> columns_;
  const Array* times_;
  std::optional<CsvWriter> csv_;
};

}  // namespace kernelc::study
