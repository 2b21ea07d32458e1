#include "study/report/row_table.hpp"

#include <fmt/format.h>

#include <set>

#include "study/report/text_table.hpp"
#include "study/text/wording.hpp"

namespace kernelc::study {
namespace {

/// A heading, and a cell for each row that is shown.
using TextColumn = std::vector<std::string>;

TextColumn text_column(const RowStatistics& rows, std::string_view heading,
                       const std::function<std::string(std::int64_t row)>& cell) {
  TextColumn column = {without_controls(heading)};
  for (const std::int64_t row : rows.rows_in_text()) column.push_back(without_controls(cell(row)));
  return column;
}

std::size_t width_of(std::span<const TextColumn> columns) {
  std::size_t width = 0;
  for (const TextColumn& column : columns)
    width += 2 + character_count(std::ranges::max(column, {}, character_count));
  return width;
}

std::vector<TextColumn> names_of_rows(const RowStatistics& rows, std::span<const Column> columns) {
  std::vector<TextColumn> names;
  for (std::size_t i = 0; i < rows.naming_columns(); ++i)
    names.push_back(text_column(rows, columns[i].name, [&](std::int64_t row) { return rows.name(row, i); }));
  // Rows of `--in` under a sweep, for one, have no name of their own.
  std::set<TextRow> distinct;
  for (std::size_t line = 1; line <= rows.rows_in_text().size(); ++line) {
    TextRow name;
    for (const TextColumn& column : names) name.push_back(column[line]);
    distinct.insert(name);
  }
  if (distinct.size() < rows.rows_in_text().size())
    names.insert(names.begin(),
                 text_column(rows, "row", [](std::int64_t row) { return std::to_string(row); }));
  return names;
}

std::string mean_and_sd(const Statistics& values) {
  const std::string missing = values.missing > 0 ? ", " + with_separators(values.missing) + " missing" : "";
  return fmt::format("{} ({}){}", rounded(values.mean), rounded(values.sd, 3), missing);
}

std::string render_block(const RowStatistics& rows, std::span<const TextColumn> columns, std::size_t names) {
  const std::vector<std::int64_t> shown = rows.rows_in_text();
  std::vector<TextRow> lines;
  for (std::size_t line = 0; line <= shown.size(); ++line) {
    if (line > 1 && shown[line - 1] > shown[line - 2] + 1) lines.push_back({"..."});
    lines.emplace_back();
    for (const TextColumn& column : columns) lines.back().push_back(column[line]);
  }
  return render_table(lines, names);
}

}  // namespace

std::string render_row_table(const RowStatistics& rows, std::span<const Column> columns,
                             std::span<const ElementPlace> places) {
  std::vector<TextColumn> cells;
  if (std::ranges::any_of(rows.rows_in_text(), [&](std::int64_t row) { return rows.failed(row) > 0; }))
    cells.push_back(
        text_column(rows, "failed", [&](std::int64_t row) { return with_separators(rows.failed(row)); }));
  for (const ElementPlace place : places) {
    if (place.column < rows.naming_columns()) continue;
    cells.push_back(text_column(rows, described_name(columns[place.column], place.position),
                                [&](std::int64_t row) { return mean_and_sd(rows.at(row, place)); }));
  }

  constexpr std::size_t widest = 100;
  const std::vector<TextColumn> names = names_of_rows(rows, columns);
  std::string text;
  for (auto next = cells.begin(); next != cells.end();) {
    text += text.empty() ? fmt::format("  mean (sd) in each of {}, of {}:\n", count_of(rows.rows(), "row"),
                                       count_of(rows.repeat(), "sample"))
                         : "\n";
    std::vector<TextColumn> block = names;
    do {
      block.push_back(*next++);
    } while (next != cells.end() && width_of(block) + width_of({next, 1}) <= widest);
    text += render_block(rows, block, names.size());
  }
  return text;
}

}  // namespace kernelc::study
