#include "cli/statistics/digest.hpp"

#include "cli/text/element_name.hpp"

namespace kernelc::cli {

std::string described_name(const Column& column, std::int64_t position) {
  const std::string element = element_name(column.name, column.shape, position);
  return is_complex(column.type) ? "abs(" + element + ')' : element;
}

std::size_t status_column(std::span<const Column> columns) {
  return std::ranges::find(columns, DType::u8, &Column::type) - columns.begin();
}

Digest::Digest(std::vector<Column> results, std::int64_t count, std::span<const ElementPlace> places)
    : columns(std::move(results)), samples(count), status_(status_column(columns)) {
  // Each result has its share, whichever of its elements are described, so all reports of a run agree.
  constexpr std::int64_t bytes_for_all = 32 << 20;
  const std::int64_t bytes_for_a_result = bytes_for_all / std::max<std::int64_t>(1, std::ssize(columns) - 1);
  for (const ElementPlace place : places)
    distributions_.try_emplace(place, samples,
                               bytes_for_a_result / element_count(columns[place.column].shape));
}

void Digest::take(const Piece& piece) {
  effort.add(piece.effort);
  const std::span codes = piece.arrays[status_]->elements<std::uint8_t>().first(piece.rows);
  if (std::ranges::count(codes, std::uint8_t{0}) == piece.rows) {
    status_counts[0] += piece.rows;
  } else {
    for (std::int64_t row = 0; row < piece.rows; ++row) {
      const std::uint8_t code = codes[row];
      ++status_counts.at(code);
      if (is_failure(Status{code}) && failed_rows[code].size() < most_failures_named)
        failed_rows[code].push_back(piece.first + row);
    }
  }
  for (auto& [place, values] : distributions_)
    for_each_value(piece, status_, place, [&into = values](std::int64_t, double value) { into.add(value); });
  if (samples != 1 || piece.rows != 1) return;
  only_sample.emplace(columns, 1);
  for (std::size_t i = 0; i < columns.size(); ++i)
    std::ranges::copy(piece.bytes(i), only_sample->arrays[i].bytes().begin());
}

void Digest::finish() {
  for (auto& [place, values] : distributions_) values.finish();
}

std::int64_t Digest::failed() const {
  std::int64_t count = 0;
  for (std::size_t code = 0; code < status_counts.size(); ++code)
    count += is_failure(static_cast<Status>(code)) ? status_counts[code] : 0;
  return count;
}

}  // namespace kernelc::cli
