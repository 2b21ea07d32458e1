#pragma once

#include <functional>
#include <string>

#include "runtime/model.hpp"
#include "study/statistics/row_statistics.hpp"

namespace kernelc::study {

/// What one process of an MPI run did.
struct RankShare {
  std::int64_t samples = 0;
  std::int64_t gpu = -1;  ///< its number on that machine; -1 for the CPU
};

/// A finished run, and how it was made.
struct Report {
  std::string model;
  const Summary& summary;
  Device device = Device::cpu;
  Mode mode = Mode::persistent;
  int lanes = 0;
  std::string gpu;  ///< its name
  Isa isa = Isa::sse2;
  Precision precision = Precision::f64;
  std::uint64_t seed = 0;
  std::int64_t first = 0;
  CacheUse cache = CacheUse::none;
  double compile_seconds = 0;
  bool is_kernel = false;
  bool is_built = false;     ///< it came from a module
  std::int64_t resumed = 0;  ///< samples that an earlier command had run
  std::vector<RankShare> ranks;
  /// The command that runs a row alone. It is empty if there is no such command.
  std::function<std::string(std::int64_t row)> replay;
  /// A row's index and its label. It is empty if the rows have no labels.
  std::function<std::string(std::int64_t row)> cite_row;
  /// Why a row failed, in one line. It may be empty.
  std::function<std::string(std::int64_t row)> explain;
  const RowStatistics* rows = nullptr;  ///< with `--repeat`
};

}  // namespace kernelc::study
