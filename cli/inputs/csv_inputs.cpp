#include "cli/inputs/csv_inputs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "cli/files/csv_reader.hpp"
#include "cli/inputs/input_names.hpp"
#include "cli/inputs/row_collector.hpp"
#include "cli/text/characters.hpp"
#include "cli/text/element_name.hpp"
#include "cli/text/numbers.hpp"
#include "cli/text/wording.hpp"
#include "support/error.hpp"

namespace kernelc::cli {
namespace {

/// Where one input's values are in each row.
struct InputColumns {
  const InputInfo* input;
  RowCollector rows;
  std::vector<std::optional<std::size_t>> column_of_element;
  std::optional<std::size_t> filling_column;
};

void read_first_row(CsvReader& csv, const std::filesystem::path& path) {
  if (!csv.next_row()) throw Error(fmt::format("{}: the file has no rows", path.string()));
}

/// Stricter than "not a number": a mistyped or missing first value must not pass for a header.
bool looks_like_name(std::string_view cell) {
  constexpr std::array missing_values = {"na", "n/a", "null", "none"};
  constexpr std::string_view unicode_minus = "\u2212";
  constexpr std::string_view no_break_space = "\u00A0";
  if (cell.empty() || parse_number(cell)) return false;
  if (cell.starts_with(unicode_minus) || cell.starts_with(no_break_space)) return false;
  const auto first = static_cast<unsigned char>(cell.front());
  return (std::isalpha(first) != 0 || first == '_' || first >= 0x80) &&
         std::ranges::none_of(missing_values, [&](auto word) { return equal_ignoring_case(cell, word); });
}

void assign_column(InputColumns& columns, const ElementName& element, std::size_t column,
                   const CsvReader& csv) {
  const InputInfo& input = *columns.input;
  const auto refuse_overlap = [&](std::optional<std::size_t> other) {
    if (!other) return;
    csv.fail(column, fmt::format("{} repeats what column {} gives", cite(csv.cells()[column]), *other + 1));
  };
  refuse_overlap(columns.filling_column);
  if (element.indices.empty()) {
    std::ranges::for_each(columns.column_of_element, refuse_overlap);
    columns.filling_column = column;
    return;
  }
  const std::optional<std::int64_t> position = position_in(input.shape, element);
  if (!position) {
    csv.fail(column, fmt::format("there is no element {}: `{}` has shape {}, and indices start at 0",
                                 cite(csv.cells()[column]), input.name, to_string(input.shape)));
  }
  refuse_overlap(columns.column_of_element[*position]);
  columns.column_of_element[*position] = column;
}

void require_every_element(const InputColumns& columns, const CsvReader& csv) {
  if (columns.filling_column) return;
  constexpr std::size_t most_named = 8;
  const InputInfo& input = *columns.input;
  std::vector<std::string> missing;
  for (std::int64_t position = 0; position < std::ssize(columns.column_of_element); ++position) {
    if (!columns.column_of_element[position]) {
      missing.push_back(cite(element_name(input.name, input.shape, position)));
    }
  }
  if (missing.empty()) return;
  if (missing.size() > most_named) {
    missing[most_named] = fmt::format("and {} more", missing.size() - most_named);
    missing.resize(most_named + 1);
  }
  csv.fail(fmt::format("`{}` needs a column for each element, and lacks {}", input.name,
                       fmt::join(missing, ", ")));
}

std::vector<InputColumns> match_header(const CsvReader& csv, const Description& model,
                                       std::vector<std::string>& ignored) {
  std::vector<InputColumns> matched;
  for (std::size_t column = 0; column < csv.cells().size(); ++column) {
    const ElementName element = parse_element_name(csv.cells()[column]);
    const InputInfo* input = model.find_input(element.array);
    if (input == nullptr) {
      ignored.push_back(element.array);
      continue;
    }
    auto columns = std::ranges::find(matched, input, &InputColumns::input);
    if (columns == matched.end()) {
      columns = matched.insert(columns, {input, RowCollector(input->type, input->shape)});
      columns->column_of_element.resize(element_count(input->shape));
    }
    assign_column(*columns, element, column, csv);
  }
  for (const InputColumns& columns : matched) require_every_element(columns, csv);
  return matched;
}

void collect_row(InputColumns& columns, const CsvReader& csv) {
  columns.rows.add_row();
  std::size_t column = 0;
  try {
    if (columns.filling_column) {
      column = *columns.filling_column;
      columns.rows.fill(csv.cells()[column]);
      return;
    }
    for (std::int64_t position = 0; position < std::ssize(columns.column_of_element); ++position) {
      column = *columns.column_of_element[position];
      columns.rows.set(position, csv.cells()[column]);
    }
  } catch (const Error& error) {
    csv.fail(column, fmt::format("for `{}`, {}", columns.input->name, error.what()));
  }
}

/// A first row that names no input may be no header at all, and to go on would ignore the whole file.
void refuse_misplaced_header(CsvReader& csv, const Description& model) {
  if (std::ranges::any_of(csv.cells(),
                          [](const std::string& cell) { return parse_number(cell).has_value(); })) {
    csv.fail("expected a header that names the columns (with no `#` before it), but found numbers");
  }
  const auto names_input = [&](const std::string& cell) {
    return model.find_input(parse_element_name(cell).array) != nullptr;
  };
  while (csv.next_row()) {
    if (std::ranges::any_of(csv.cells(), names_input)) {
      csv.fail("this looks like the header, which must come first; start the lines above it with `#`");
    }
  }
}

Shape table_shape(std::int64_t rows, std::int64_t columns, const Shape& declared) {
  if (declared.empty() && columns == 1) return rows == 1 ? Shape{} : Shape{rows};
  const bool is_list = rows == 1 || columns == 1;
  if (is_list && declared == Shape{rows * columns}) return declared;
  return {rows, columns};
}

}  // namespace

std::vector<GivenInput> read_csv_inputs(const std::filesystem::path& path, const Description& model,
                                        const Warn& warn) {
  CsvReader csv(path);
  read_first_row(csv, path);
  std::vector<std::string> ignored;
  std::vector<InputColumns> matched = match_header(csv, model, ignored);
  if (matched.empty()) refuse_misplaced_header(csv, model);
  warn_of_ignored_names(model, ignored, path.string(), warn);

  while (csv.next_row()) {
    for (InputColumns& columns : matched) collect_row(columns, csv);
  }
  std::vector<GivenInput> inputs;
  inputs.reserve(matched.size());
  for (InputColumns& columns : matched) {
    inputs.push_back({columns.input, std::move(columns.rows).finish(), path.string()});
  }
  return inputs;
}

Array read_csv_table(const std::filesystem::path& path, const InputInfo& input) {
  CsvReader csv(path);
  read_first_row(csv, path);
  const std::int64_t width = std::ssize(csv.cells());
  InputColumns columns{&input, RowCollector(input.type, {width})};
  for (std::int64_t column = 0; column < width; ++column) columns.column_of_element.emplace_back(column);

  if (!std::ranges::all_of(csv.cells(), looks_like_name)) collect_row(columns, csv);
  while (csv.next_row()) collect_row(columns, csv);
  Array table = std::move(columns.rows).finish();
  table.reshape(table_shape(table.shape().front(), width, input.shape));
  return table;
}

}  // namespace kernelc::cli
