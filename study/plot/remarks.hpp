#pragma once

#include <memory>

#include "study/plot/series.hpp"

namespace kernelc::study {

/// A part of a caption, which warns of what the picture alone would hide. It leaves failed samples out.
class Remark {
 public:
  virtual ~Remark() = default;

  /// Is given each sample that did not fail.
  virtual void take(const Batch& batch, std::int64_t row) = 0;
  /// Empty if there is nothing to say.
  [[nodiscard]] virtual std::string text() const = 0;
};

/// What tells whether a record is full.
struct RecordEnd {
  std::int64_t places = 0;
  Series last_place;
  std::optional<Series> count;  ///< if the run keeps it
  bool is_boolean = false;      ///< then an empty place looks like a recorded false
};

/// How many samples filled any of the records of a graph.
[[nodiscard]] std::unique_ptr<Remark> full_records(std::vector<RecordEnd> records);
/// That a graph against `t` has only end values, if all the samples end at the same time.
[[nodiscard]] std::unique_ptr<Remark> one_end_time(Series end_time);

}  // namespace kernelc::study
