#pragma once

#include "study/statistics/summary.hpp"

namespace kernelc::study {

struct RowChoice {
  /// How many columns lead the results as swept inputs or labels. The text report names each row by them.
  std::size_t naming_columns = 0;
  /// Only the rows that the text report shows are described. The JSON report needs all.
  bool is_abbreviated = false;
};

/// The statistics of each row of the inputs, where a row has `repeat` consecutive samples.
///
/// Only one row is open at a time, so it has the memory that a `Summary` has.
class RowStatistics {
 public:
  /// Only the elements at `places` are described. Throws `NotEnoughMemory`.
  RowStatistics(std::span<const Column> columns, std::int64_t samples, std::int64_t repeat,
                std::span<const ElementPlace> places, RowChoice choice = {});

  /// A row is complete with its last sample; nothing needs finishing.
  void take(const Batch& batch);

  [[nodiscard]] std::int64_t rows() const { return rows_; }
  [[nodiscard]] std::int64_t repeat() const { return repeat_; }
  /// All of a few rows, or else the first and the last three.
  [[nodiscard]] std::vector<std::int64_t> rows_in_text() const;
  [[nodiscard]] const Statistics& at(std::int64_t row, ElementPlace place) const;
  [[nodiscard]] std::int64_t failed(std::int64_t row) const { return failed_.at(slot_of(row).value()); }

  [[nodiscard]] std::size_t naming_columns() const { return naming_.size(); }
  /// The row's value in one of those.
  [[nodiscard]] std::string name(std::int64_t row, std::size_t column) const;

 private:
  [[nodiscard]] std::optional<std::int64_t> slot_of(std::int64_t row) const;
  void take_part_of_row(const Batch& batch, std::int64_t begin, std::int64_t end, std::int64_t slot);

  std::int64_t rows_;
  std::int64_t repeat_;
  std::int64_t slots_;  ///< one for each row that is described
  std::size_t status_;
  std::vector<Column> naming_;
  std::vector<ElementPlace> places_;                           ///< sorted
  std::vector<std::pair<std::int64_t, std::size_t>> budgets_;  ///< the most values and bytes of each place
  std::vector<Distribution> open_;                             ///< likewise
  std::vector<Statistics> closed_;                             ///< by slot, then by place
  std::vector<std::int64_t> failed_;
  std::optional<BatchMemory> names_;
};

}  // namespace kernelc::study
