#include "study/statistics/summary.hpp"
#include "module/fit.hpp"

#include <fmt/format.h>

#include <atomic>

#include "runtime/cpu/parallel.hpp"
#include "study/text/element_name.hpp"
#include "study/text/numbers.hpp"
#include "study/text/utf32.hpp"
#include "support/free_memory.hpp"

namespace kernelc::study {

std::string described_name(const Column& column, std::int64_t position) {
  const std::string element = element_name(column.name, column.unit_shape(), position);
  return is_complex(column.type) ? "abs(" + element + ')' : element;
}

std::string naming_text(const Column& column, const Array& values, std::int64_t row) {
  if (column.is_text) return text_in(values.bytes().subspan(row * column.row_bytes(), column.row_bytes()));
  std::string text;
  if (const std::int64_t count = element_count(column.shape); count > 0)
    append_element(text, values, row * count);
  constexpr std::size_t longest_fraction = 12;
  const bool is_long_fraction =
      column.type == DType::f64 && text.size() > longest_fraction && text.find('.') != std::string::npos;
  return is_long_fraction ? fmt::format("{:.6g}", *parse_number(text)) : text;
}

std::size_t status_column(std::span<const Column> columns) {
  return std::ranges::find(columns, "status", &Column::name) - columns.begin();
}

std::vector<std::size_t> bytes_for_an_element(std::span<const Column> columns) {
  constexpr std::int64_t bytes_for_all = 32 << 20;
  const auto described =
      std::ranges::count_if(columns, [](const Column& each) { return each.type != DType::u8; });
  const std::int64_t share = bytes_for_all / std::max<std::int64_t>(1, described);
  std::vector<std::size_t> bytes;
  for (const Column& column : columns)
    bytes.push_back(share / std::max<std::int64_t>(1, element_count(column.unit_shape())));
  return bytes;
}

Summary::Summary(std::vector<Column> results, std::int64_t count, std::span<const ElementPlace> places,
                 int threads)
    : columns(std::move(results)),
      samples(count),
      status_(status_column(columns)),
      converged_(std::ranges::find(columns, fit_names::converged, &Column::name) - columns.begin()),
      threads_(threads) {
  require_memory(static_cast<double>(places.size()) * Distribution::bytes_needed(samples),
                 "the statistics of every element",
                 "describe fewer results with `--keep`, or write them with `--out DIR/` and no `--json`");
  const std::vector<std::size_t> bytes = bytes_for_an_element(columns);
  for (const ElementPlace place : places)
    distributions_.try_emplace(place, columns[place.column].units(0, samples), bytes[place.column]);
}

void Summary::take(const Batch& batch) {
  effort.add(batch.effort);
  const std::span codes = batch.arrays[status_]->elements<std::uint8_t>().first(batch.rows);
  if (std::ranges::count(codes, std::uint8_t{0}) == batch.rows) {
    status_counts[0] += batch.rows;
  } else {
    for (std::int64_t row = 0; row < batch.rows; ++row) {
      const std::uint8_t code = codes[row];
      ++status_counts.at(code);
      if (is_failure(Status{code}) && failed_rows[code].size() < most_failures_named)
        failed_rows[code].push_back(batch.first + row);
    }
  }
  if (is_of_fits()) count_unconverged(batch);
  describe(batch);
  if (samples != 1 || batch.rows != 1) return;
  only_sample.emplace(columns, 1);
  for (std::size_t i = 0; i < columns.size(); ++i)
    std::ranges::copy(batch.bytes(i), only_sample->arrays[i].bytes().begin());
}

void Summary::count_unconverged(const Batch& batch) {
  for_each_value(batch, status_, {converged_, 0}, [&](std::int64_t row, double has_converged) {
    if (has_converged != 0) return;
    ++unconverged;
    if (unconverged_rows.size() < most_failures_named) unconverged_rows.push_back(batch.first + row);
  });
}

// Each element is one thread's, so its values still come in order.
void Summary::describe(const Batch& batch) {
  constexpr std::int64_t values_worth_a_thread = 20'000;
  const std::int64_t elements = std::ssize(distributions_);
  if (elements == 0) return;
  const auto threads = static_cast<int>(
      std::min({std::int64_t{threads_}, elements, 1 + batch.rows * elements / values_worth_a_thread}));
  std::atomic<bool> is_out_of_memory = false;
  in_parallel(threads, [&](int thread, int team_size) {
    auto next = std::next(distributions_.begin(), elements * thread / team_size);
    const auto end = std::next(distributions_.begin(), elements * (thread + 1) / team_size);
    try {
      for (; next != end; ++next) {
        Distribution& values = next->second;
        for_each_value(batch, status_, next->first, [&](std::int64_t, double value) { values.add(value); });
      }
    } catch (const std::bad_alloc&) {
      is_out_of_memory = true;
    }
  });
  if (is_out_of_memory) throw std::bad_alloc();
}

void Summary::finish() {
  for (auto& [place, values] : distributions_) values.finish();
}

std::int64_t Summary::failed() const {
  std::int64_t count = 0;
  for (std::size_t code = 0; code < status_counts.size(); ++code)
    count += is_failure(static_cast<Status>(code)) ? status_counts[code] : 0;
  return count;
}

}  // namespace kernelc::study
