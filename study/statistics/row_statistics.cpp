#include "study/statistics/row_statistics.hpp"

#include "study/text/wording.hpp"
#include "support/free_memory.hpp"

namespace kernelc::study {
namespace {

constexpr std::int64_t most_rows_in_full = 12;
constexpr std::int64_t rows_at_an_end = 3;

/// An element's statistics as a JSON value, as its text, and as a copy of that while it grows.
constexpr double bytes_in_json = 700;

}  // namespace

RowStatistics::RowStatistics(std::span<const Column> columns, std::int64_t samples, std::int64_t repeat,
                             std::span<const ElementPlace> places, RowChoice choice)
    : rows_(samples / repeat),
      repeat_(repeat),
      slots_(choice.is_abbreviated ? std::ssize(rows_in_text()) : rows_),
      status_(status_column(columns)),
      naming_(columns.begin(), columns.begin() + static_cast<std::ptrdiff_t>(choice.naming_columns)),
      places_(places.begin(), places.end()) {
  std::ranges::sort(places_);
  places_.erase(std::ranges::unique(places_).begin(), places_.end());
  const auto elements = static_cast<double>(places_.size());
  double bytes_for_a_row =
      (elements + 1) * (sizeof(Statistics) + (choice.is_abbreviated ? 0 : bytes_in_json));
  for (const Column& column : naming_) bytes_for_a_row += static_cast<double>(column.row_bytes());
  require_memory(
      static_cast<double>(slots_) * bytes_for_a_row + elements * Distribution::bytes_needed(repeat),
      "the statistics of " + count_of(rows_, "row"),
      "describe fewer results with `--keep`, or write them with `--out DIR/` and no `--json`");

  const std::vector<std::size_t> bytes = bytes_for_an_element(columns);
  for (const ElementPlace place : places_) {
    const Column& column = columns[place.column];
    budgets_.emplace_back(repeat * (column.lengths ? column.shape[0] : 1), bytes[place.column]);
  }
  closed_.resize(slots_ * places_.size());
  failed_.resize(slots_);
  names_.emplace(naming_, slots_);
}

std::vector<std::int64_t> RowStatistics::rows_in_text() const {
  std::vector<std::int64_t> shown;
  for (std::int64_t row = 0; row < rows_; ++row) {
    if (row == rows_at_an_end && rows_ > most_rows_in_full) row = rows_ - rows_at_an_end;
    shown.push_back(row);
  }
  return shown;
}

std::optional<std::int64_t> RowStatistics::slot_of(std::int64_t row) const {
  if (slots_ == rows_ || row < rows_at_an_end) return row;
  if (row < rows_ - rows_at_an_end) return std::nullopt;
  return slots_ - (rows_ - row);
}

void RowStatistics::take(const Batch& batch) {
  for (std::int64_t begin = 0, end = 0; begin < batch.rows; begin = end) {
    const std::int64_t row = (batch.first + begin) / repeat_;
    const std::optional<std::int64_t> slot = slot_of(row);
    const std::int64_t next_row = slot ? row + 1 : rows_ - rows_at_an_end;
    end = std::min(batch.rows, next_row * repeat_ - batch.first);
    if (slot) take_part_of_row(batch, begin, end, *slot);
  }
}

void RowStatistics::take_part_of_row(const Batch& batch, std::int64_t begin, std::int64_t end,
                                     std::int64_t slot) {
  if ((batch.first + begin) % repeat_ == 0) {
    for (const auto& [values, bytes] : budgets_) open_.emplace_back(values, bytes);
    for (std::size_t i = 0; i < naming_.size(); ++i) {
      const std::int64_t bytes = naming_[i].row_bytes();
      std::ranges::copy(batch.bytes(i).subspan(begin * bytes, bytes),
                        names_->arrays[i].bytes().begin() + slot * bytes);
    }
  }
  failed_[slot] +=
      std::ranges::count_if(batch.arrays[status_]->elements<std::uint8_t>().subspan(begin, end - begin),
                            [](std::uint8_t code) { return is_failure(Status{code}); });
  for (std::size_t i = 0; i < places_.size(); ++i) {
    for_each_value(batch, begin, end, status_, places_[i],
                   [&](std::int64_t, double value) { open_[i].add(value); });
  }
  if ((batch.first + end) % repeat_ != 0) return;
  for (std::size_t i = 0; i < places_.size(); ++i) {
    open_[i].finish();
    closed_[slot * places_.size() + i] = open_[i].statistics();
  }
  open_.clear();
}

const Statistics& RowStatistics::at(std::int64_t row, ElementPlace place) const {
  const auto found = std::ranges::lower_bound(places_, place);
  if (found == places_.end() || *found != place) throw std::logic_error("an element is not described by row");
  return closed_.at(slot_of(row).value() * places_.size() + (found - places_.begin()));
}

std::string RowStatistics::name(std::int64_t row, std::size_t column) const {
  return naming_text(naming_.at(column), names_->arrays[column], slot_of(row).value());
}

}  // namespace kernelc::study
