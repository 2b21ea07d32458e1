#include "study/report/text_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "study/report/row_table.hpp"
#include "study/report/text_table.hpp"
#include "study/text/numbers.hpp"
#include "study/text/wording.hpp"

namespace kernelc::study {
namespace {

/// The indices to show of a list; one without a value stands for the middle of a long list.
std::vector<std::optional<std::int64_t>> abbreviate(std::int64_t count) {
  constexpr std::int64_t longest_in_full = 9;
  if (count > longest_in_full) return {0, 1, 2, std::nullopt, count - 3, count - 2, count - 1};
  std::vector<std::optional<std::int64_t>> all(count);
  for (std::int64_t i = 0; i < count; ++i) all[i] = i;
  return all;
}

void append_nested(std::string& text, const Array& values, std::span<const std::int64_t> shape,
                   std::int64_t position) {
  if (shape.empty()) return append_element(text, values, position);
  text += '[';
  for (const std::optional<std::int64_t> index : abbreviate(shape.front())) {
    if (index != 0) text += ", ";
    if (index) {
      append_nested(text, values, shape.subspan(1), position * shape.front() + *index);
    } else {
      text += "...";
    }
  }
  text += ']';
}

std::string render_values(const Summary& summary) {
  std::vector<TextRow> rows;
  for (std::size_t i = 0; i < summary.columns.size(); ++i) {
    const Column& column = summary.columns[i];
    const Array& values = summary.only_sample->arrays[i];
    if (column.type == DType::u8 && (!column.is_text || column.lengths)) continue;
    std::string text;
    if (column.is_text) {
      text = naming_text(column, values, 0);
    } else {
      append_nested(text, values, column.shape, 0);
    }
    rows.push_back({without_controls(column.name), without_controls(text)});
  }
  return render_table(rows, 2);
}

bool has_nan(const Array& values) {
  return values.visit([]<class T>(std::span<const T> elements) {
    return std::ranges::any_of(
        elements, [](T each) { return std::isnan(std::real(each)) || std::isnan(std::imag(each)); });
  });
}

/// Why the only sample has a NaN output, though it did not fail. NaN pads a model's saved values and records,
/// and marks what is missing from a sample's own data, so those arrays are not worth a replay.
std::string render_nan_reason(const Report& report) {
  const Summary& run = report.summary;
  if (run.failed() > 0 || !report.explain) return "";
  for (std::size_t i = 0; i < run.columns.size(); ++i) {
    if (!((report.is_kernel && run.columns[i].size.empty()) || run.columns[i].shape.empty()) ||
        !has_nan(run.only_sample->arrays[i]))
      continue;
    // A value at a time that was never reached has no cause, and a built module can find none.
    const std::string reason = report.explain(0);
    return !reason.starts_with(no_failure) ? "\n  reason: " + without_controls(reason) + '\n' : "";
  }
  return "";
}

/// A bound stays one if it is rounded up.
std::string rounded_up(double bound) {
  if (!(bound > 0) || std::isinf(bound)) return rounded(bound);
  return fmt::format("{:.2g}", bound + std::pow(10, std::floor(std::log10(bound)) - 1) / 2);
}

std::string render_statistics(const Summary& summary) {
  bool has_errors = false;
  bool has_missing = false;
  for (const ElementPlace place : places_in_text(summary.columns)) {
    has_errors |= summary.at(place).statistics().quantile_error > 0;
    has_missing |= summary.at(place).statistics().missing > 0;
  }
  std::vector<TextRow> rows = {{""}};
  for (const NamedStatistic& statistic : named_statistics) rows.front().emplace_back(statistic.name);
  if (has_errors) rows.front().emplace_back("p error");
  if (has_missing) rows.front().emplace_back("missing");
  for (std::size_t i = 0; i < summary.columns.size(); ++i) {
    const Column& column = summary.columns[i];
    if (column.type == DType::u8) continue;
    for (const std::optional<std::int64_t> position : abbreviate(element_count(column.unit_shape()))) {
      TextRow& row =
          rows.emplace_back(1, position ? without_controls(described_name(column, *position)) : "...");
      if (!position) continue;
      const Statistics& statistics = summary.at({i, *position}).statistics();
      for (const NamedStatistic& statistic : named_statistics)
        row.push_back(rounded(statistics.*statistic.value));
      if (has_errors) row.push_back(rounded_up(statistics.quantile_error));
      if (has_missing) row.push_back(with_separators(statistics.missing));
    }
  }
  if (rows.size() == 1) return "";
  return render_table(rows, 1) +
         (has_errors ? "  (p05, p50 and p95 lie within the p error of the exact quantiles)\n" : "");
}

/// What is the same in every sample needs no line for each row.
std::vector<ElementPlace> varying_places(const Summary& summary) {
  std::vector<ElementPlace> places = places_in_text(summary.columns);
  std::erase_if(places, [&](ElementPlace place) {
    const Statistics& values = summary.at(place).statistics();
    return values.min == values.max && values.missing == 0;
  });
  return places;
}

std::string render_headline(const Report& report) {
  const Summary& run = report.summary;
  std::string line = fmt::format("{}: {}", report.model, count_of(run.samples, "sample"));
  for (std::size_t code = 0; code < status_names.size(); ++code) {
    const std::int64_t count = run.status_counts[code];
    if (count == 0) continue;
    const std::string how_many = count == run.samples ? "all " : with_separators(count) + ' ';
    line += fmt::format(", {}{}", run.samples == 1 ? "" : how_many, status_names[code]);
  }
  if (const std::int64_t stiff = run.effort.turned_stiff; stiff > 0) {
    const std::string how_many = stiff == run.samples ? "all " : with_separators(stiff) + ' ';
    line += fmt::format("; {}stiff", run.samples == 1 ? "" : how_many);
  }
  if (run.is_of_fits() && run.failed() < run.samples) {
    const std::int64_t converged = run.samples - run.failed() - run.unconverged;
    line += run.samples == 1 ? (converged == 1 ? "; converged" : "; not converged")
                             : fmt::format("; {} converged",
                                           converged == run.samples ? "all" : with_separators(converged));
  }
  return line + '\n';
}

std::string render_cost(const Report& report) {
  const Effort& run = report.summary.effort;
  const bool is_on_gpu = report.device == Device::cuda;
  std::string place = is_on_gpu ? report.gpu : count_of(run.threads, "thread");
  if (!report.ranks.empty()) place = fmt::format("{} ranks, each with {}", report.ranks.size(), place);
  const std::string work = report.is_kernel && run.steps == 0
                               ? "ran"
                               : count_of(run.steps, report.summary.is_of_fits() ? "trial" : "step");
  return fmt::format("{} in {} on {} ({}, {}, {}); {} in {}\n", work, duration_text(run.seconds), place,
                     is_on_gpu ? name_of(report.device) : info(report.isa).name, name_of(report.mode),
                     name_of(report.precision),
                     report.is_built                 ? "loaded"
                     : report.cache == CacheUse::hit ? "found in the cache"
                                                     : "compiled",
                     duration_text(report.compile_seconds));
}

}  // namespace

std::vector<ElementPlace> places_in_text(std::span<const Column> columns) {
  std::vector<ElementPlace> places;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    for (const std::optional<std::int64_t> position : abbreviate(element_count(columns[i].unit_shape()))) {
      if (position && columns[i].type != DType::u8) places.push_back({i, *position});
    }
  }
  return places;
}

std::string render_text(const Report& report) {
  const std::int64_t failed = report.summary.failed();
  const std::int64_t succeeded = report.summary.samples - failed;
  std::string body;
  if (report.summary.samples == 1) {
    body = render_values(report.summary) + render_nan_reason(report);
  } else if (succeeded > 0) {
    body = render_statistics(report.summary);
    if (failed > 0 && !body.empty()) {
      body += fmt::format("  (over the {} that did not fail)\n", count_of(succeeded, "sample"));
    }
    if (report.rows != nullptr && report.rows->rows() > 1 && !body.empty()) {
      const std::string by_row =
          render_row_table(*report.rows, report.summary.columns, varying_places(report.summary));
      if (!by_row.empty()) body += '\n' + by_row;
    }
  }
  return render_headline(report) + (body.empty() ? "" : '\n' + body + '\n') + render_cost(report);
}

}  // namespace kernelc::study
