#pragma once

#include <cmath>
#include <complex>
#include <map>
#include <optional>
#include <utility>

#include "module/status.hpp"
#include "study/batch.hpp"
#include "study/statistics/distribution.hpp"

namespace kernelc::study {

/// One element of a result.
struct ElementPlace {
  std::size_t column = 0;
  std::int64_t position = 0;  ///< row-major, within its `unit_shape`

  auto operator<=>(const ElementPlace&) const = default;
};

/// `r[0]`, or `abs(z)` for a complex one.
[[nodiscard]] std::string described_name(const Column& column, std::int64_t position);
/// How a swept input or a label names a sample: by its text, or its first number.
[[nodiscard]] std::string naming_text(const Column& column, const Array& values, std::int64_t row);
[[nodiscard]] std::size_t status_column(std::span<const Column> columns);
/// Each result has its share of memory, whichever of its elements are described, so all reports of a run
/// agree.
[[nodiscard]] std::vector<std::size_t> bytes_for_an_element(std::span<const Column> columns);

/// Calls `take` with the row in the batch and the value, or its modulus, for each sample from `begin` to
/// `end` that did not fail. A ragged column has a value for each of the sample's entries.
template <class Take>
void for_each_value(const Batch& batch, std::int64_t begin, std::int64_t end, std::size_t status,
                    ElementPlace place, const Take& take) {
  const std::span codes = batch.arrays[status]->elements<std::uint8_t>();
  const Array& array = *batch.arrays[place.column];
  const std::int64_t stride = element_count(without_sample_axis(array.shape()));
  array.visit([&]<class T>(std::span<const T> elements) {
    for (std::int64_t row = begin, next = batch.start(place.column, begin); row < end; ++row) {
      const std::int64_t first = std::exchange(next, batch.start(place.column, row + 1));
      for (std::int64_t unit = first; unit < next && !is_failure(Status{codes[row]}); ++unit) {
        const T value = elements[unit * stride + place.position];
        if constexpr (std::is_arithmetic_v<T>) {
          take(row, static_cast<double>(value));
        } else {
          take(row, std::abs(std::complex<double>(value)));
        }
      }
    }
  });
}

template <class Take>
void for_each_value(const Batch& batch, std::size_t status, ElementPlace place, const Take& take) {
  for_each_value(batch, 0, batch.rows, status, place, take);
}

/// What a report needs of a run's results, in memory that does not grow with their number.
class Summary {
 public:
  static constexpr std::size_t most_failures_named = 5;

  /// Only the elements at `places` are described.
  Summary(std::vector<Column> results, std::int64_t count, std::span<const ElementPlace> places,
          int threads = 1);

  void take(const Batch& batch);
  void finish();

  [[nodiscard]] const Distribution& at(ElementPlace place) const { return distributions_.at(place); }
  [[nodiscard]] std::int64_t failed() const;
  [[nodiscard]] bool is_of_fits() const { return converged_ < columns.size(); }

  std::vector<Column> columns;
  std::int64_t samples;
  Effort effort;
  std::array<std::int64_t, status_names.size()> status_counts{};
  /// For each status that is a failure, the first rows that have it.
  std::array<std::vector<std::int64_t>, status_names.size()> failed_rows;
  /// The fits that neither failed nor converged, and the first rows of those.
  std::int64_t unconverged = 0;
  std::vector<std::int64_t> unconverged_rows;
  /// The results, if there is just one sample.
  std::optional<BatchMemory> only_sample;

 private:
  void count_unconverged(const Batch& batch);
  void describe(const Batch& batch);

  std::size_t status_;
  std::size_t converged_;
  int threads_;
  std::map<ElementPlace, Distribution> distributions_;
};

}  // namespace kernelc::study
