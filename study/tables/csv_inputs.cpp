#include "study/tables/csv_inputs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "study/sample_axis.hpp"
#include "study/tables/commented_rows.hpp"
#include "study/tables/csv_header.hpp"
#include "study/tables/csv_reader.hpp"
#include "study/tables/input_columns.hpp"
#include "study/tables/labels.hpp"
#include "study/tables/table_header.hpp"
#include "study/tables/units.hpp"

namespace kernelc::study {
namespace {

/// Builds an input from rows of text, whose number is not known ahead.
struct RowCollector {
  explicit RowCollector(const InputColumns& its_columns)
      : columns(its_columns),
        row(columns.input->type, columns.row_shape),
        rows{row.type(), with_sample_axis(0, row.shape())} {}

  void add(const Cells& cells, CellReader& reader) {
    for (const ColumnSource& source : columns.sources)
      reader.read(cells[source.column], columns, source, row, 0);
    rows.bytes.append(row.bytes());
    ++rows.shape[0];
  }

  const InputColumns& columns;
  Array row;
  StoredArray rows;
};

/// Beside a sample's values, a column looks as if it gave each sample one of its own.
void refuse_array_beside_samples(std::span<const InputColumns> inputs, const Cursor& cursor) {
  const auto is_array = [](const InputColumns& columns) {
    return columns.input->kind == InputInfo::Kind::array;
  };
  const auto array = std::ranges::find_if(inputs, is_array);
  if (array == inputs.end() || std::ranges::all_of(inputs, is_array)) return;
  cursor.fail(array->sources[0].column,
              fmt::format("`{0}` is an array that all samples share, so it cannot stand beside their own "
                          "values; give it a file of its own, with --set {0}=@FILE",
                          array->input->name));
}

/// A column that another has beaten to its input may hold anything.
void keep_number_columns_of(std::span<const InputColumns> inputs, CsvLayout& layout) {
  layout.number_columns.clear();
  for (const InputColumns& columns : inputs) {
    for (const ColumnSource& source : columns.sources) {
      if (columns.levels == nullptr) layout.number_columns.push_back(source.column);
    }
  }
}

/// Whether the columns are headed `z.re`, `z.im` and so on, two for each complex number.
bool is_headed_in_pairs(std::span<const std::string> headings) {
  for (std::size_t column = 0; column < headings.size(); ++column) {
    if (parse_element_name(split_off_unit(headings[column]).name).part !=
        (column % 2 == 0 ? Part::re : Part::im))
      return false;
  }
  return !headings.empty() && headings.size() % 2 == 0;
}

InputColumns columns_of_table(const CsvLayout& layout, const InputInfo& input) {
  const std::vector<std::size_t>& numbers = layout.number_columns;
  const bool in_pairs = is_complex(input.type) && layout.headings.size() == layout.width &&
                        is_headed_in_pairs(std::span(layout.headings).last(numbers.size()));
  InputColumns columns{&input, {std::ssize(numbers) / (in_pairs ? 2 : 1)}};
  for (std::int64_t i = 0; i < std::ssize(numbers); ++i) {
    const Part half = i % 2 == 0 ? Part::re : Part::im;
    columns.sources.push_back({numbers[i], in_pairs ? i / 2 : i, 1, in_pairs ? half : Part::whole});
  }
  return columns;
}

Shape table_shape(std::int64_t rows, std::int64_t columns, const InputInfo& input) {
  const bool is_list = rows == 1 || columns == 1;
  Shape list = {rows * columns};
  if (input.shape.empty() && columns == 1) return rows == 1 ? Shape{} : list;
  const bool takes_list = input.kind == InputInfo::Kind::array || input.has_rows() ? input.shape.size() == 1
                                                                                   : input.shape == list;
  return is_list && takes_list ? list : Shape{rows, columns};
}

}  // namespace

Table read_csv_inputs(const std::filesystem::path& path, const Description& model, const ColumnRules& rules,
                      const Warn& warn) {
  const HeadingMatcher matcher(model, rules);
  LineReader lines(path);
  CsvLayout layout = find_header(lines, matcher);
  const Cursor at_header{path.string(), static_cast<std::int64_t>(layout.header_line) + 1};
  std::vector<Heading> headings;
  for (const std::string& cell : layout.headings) headings.push_back({cell});
  MatchedHeadings matched = matcher.match(headings, at_header, warn);
  const std::vector<InputColumns> inputs = lay_out_inputs(matched.claims, headings, {}, matcher, at_header);
  refuse_array_beside_samples(inputs, at_header);
  if (layout.units_line)
    warn(fmt::format("{}: passing over the units in line {}; they are not converted", at_header.origin,
                     *layout.units_line + 1));
  keep_number_columns_of(inputs, layout);

  CsvReader csv(lines, layout);
  CellReader reader(csv.cursor(), csv.is_comma_decimal(), &matcher);
  std::vector<RowCollector> collectors(inputs.begin(), inputs.end());
  std::vector<LabelCollector> labels;
  labels.reserve(matched.labels.size());
  for (const auto& [column, name] : matched.labels)
    labels.emplace_back(name, column, rules.labels_stay_text && name != rules.by, csv.is_comma_decimal());
  Cells first_row;
  CommentedRows commented(matched, headings, rules);
  Table table{.findings = std::move(matched.findings), .origin = at_header.origin};
  for (std::int64_t row = 0, next_line = 0; csv.next_row();) {
    if (commented.marks(csv.cells()[0], csv.cursor())) continue;
    if (std::exchange(next_line, csv.cursor().row + 1) != csv.cursor().row)
      table.lines.emplace_back(row, csv.cursor().row);
    for (RowCollector& collector : collectors) collector.add(csv.cells(), reader);
    for (LabelCollector& label : labels) label.add(csv.cells()[label.column()], csv.cursor());
    if (first_row.empty()) first_row = csv.cells();
    ++row;
  }
  reader.finish();
  if (commented.count() > 0)
    warn(fmt::format("{}: leaving out {} marked `C`", table.origin, count_of(commented.count(), "row")));
  if (first_row.empty() && std::ranges::any_of(layout.headings, is_number_cell))
    at_header.fail(
        "a name stands beside its value; write the names side by side in a header, and each sample in a row "
        "below");
  refuse_row_of_totals(first_row, csv.cells(), inputs, at_header.origin);

  for (RowCollector& collector : collectors)
    table.inputs.push_back(
        input_of_rows(*collector.columns.input, std::move(collector.rows), at_header.origin));
  for (const LabelCollector& label : labels) table.labels.push_back(label.finish());
  return table;
}

StoredArray read_csv_table(const std::filesystem::path& path, const InputInfo& input) {
  LineReader lines(path);
  CsvPreview preview(lines.look_ahead(most_lines_above_data), true);
  preview.allow_percent_comments();
  const CsvLayout layout = find_table_layout(preview, &input);
  const InputColumns columns = columns_of_table(layout, input);
  CsvReader csv(lines, layout);
  CellReader reader(csv.cursor(), csv.is_comma_decimal(), nullptr);
  RowCollector collector(columns);
  Cells first_row;
  bool counts_rows = layout.may_have_row_numbers && layout.width > 1;
  while (csv.next_row()) {
    collector.add(csv.cells(), reader);
    if (first_row.empty()) first_row = csv.cells();
    counts_rows = counts_rows && csv.cells()[0] == std::to_string(collector.rows.shape[0]);
  }
  reader.finish();
  if (counts_rows && !first_row.empty()) {
    Cursor{path.string(), static_cast<std::int64_t>(layout.header_line) + 1}.fail(
        "the first column counts 1, 2, ... and has no heading, so it may be row numbers or data; write the "
        "file "
        "with `row.names = FALSE`, or give every column a heading");
  }
  if (first_row.empty() && layout.headings.empty()) Cursor{path.string()}.fail("the file has no rows");
  refuse_row_of_totals(first_row, csv.cells(), {&columns, 1}, path.string());
  collector.rows.shape = table_shape(collector.rows.shape[0], columns.row_shape[0], input);
  return std::move(collector.rows);
}

}  // namespace kernelc::study
