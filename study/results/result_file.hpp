#pragma once

#include <filesystem>

#include "study/batch.hpp"
#include "study/files/atomic_file.hpp"

namespace kernelc::study {

struct Destination {
  enum class Format { npz, csv, folder };

  std::filesystem::path path;
  Format format = Format::npz;
};

/// A .csv, which is written as the batchs come, or a .npz, which is held in memory until the end.
class ResultFile {
 public:
  ResultFile(const Destination& destination, std::span<const Column> columns, std::int64_t samples);

  void take(const Batch& batch);
  void commit();

 private:
  AtomicFile file_;
  bool is_csv_;
  std::vector<NamedArray> whole_;
};

}  // namespace kernelc::study
