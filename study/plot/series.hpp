#pragma once

#include <span>

#include "study/batch.hpp"
#include "study/plot/selection.hpp"

namespace kernelc::study {

/// The axis of an output that was saved at several times.
struct Times {
  std::string name;
  std::vector<double> values;
};

/// Some elements of a result in each sample, or numbers that all the samples share.
struct Series {
  static Series of_column(std::span<const Column> columns, std::size_t column);
  static Series of_numbers(std::string name, std::vector<double> numbers);
  /// 0, 1, ...
  static Series of_indices(std::string name, std::int64_t count);

  [[nodiscard]] std::int64_t size() const { return std::ssize(positions); }
  /// Its name, or `abs(z)` for a complex one.
  [[nodiscard]] std::string title() const;

  /// As NumPy would. Throws `Error` if there are too many, or an index is out of range.
  [[nodiscard]] Series subscripted(std::span<const Subscript> subscripts) const;
  /// Only these indices of an axis, in this order.
  [[nodiscard]] Series taken_along(std::size_t axis, std::span<const std::int64_t> indices) const;
  /// The element at a row-major position.
  [[nodiscard]] Series element(std::int64_t position) const;
  /// One of the `size() / shape[axis]` lines that run along an axis, such as `r[:,1]`.
  [[nodiscard]] Series line_along(std::size_t axis, std::int64_t line) const;

  /// Appends its values in a row of the batch. Those past the sample's length are NaN.
  void read(const Batch& batch, std::int64_t row, std::vector<double>& values) const;

  std::string name;
  std::optional<std::size_t> column;  ///< without one, the positions are in `numbers`
  std::vector<double> numbers;
  Shape shape;
  std::vector<std::int64_t> positions;  ///< row-major
  bool is_complex = false;
  Part part = Part::whole;
  /// If its first axis is the times at which it was saved.
  std::optional<Times> times;
  /// Whether its first axis is the firings of an event.
  bool is_record = false;
  /// Whether its first axis is the entries of the sample's own data.
  bool has_entries = false;

  /// Then NaN is no gap to remark on.
  [[nodiscard]] bool is_padded() const { return is_record || has_entries; }
};

/// The indices of the finite times, from the earliest.
[[nodiscard]] std::vector<std::int64_t> in_order_of_time(const Times& times);

}  // namespace kernelc::study
