#include "study/inputs/csv_inputs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "study/files/csv_header.hpp"
#include "study/files/csv_numbers.hpp"
#include "study/inputs/input_names.hpp"
#include "study/inputs/row_collector.hpp"
#include "study/text/characters.hpp"
#include "study/text/element_name.hpp"
#include "study/text/wording.hpp"
#include "support/error.hpp"

namespace kernelc::study {
namespace {

/// A column, and what it gives of each row of an input.
struct Source {
  std::size_t column;
  std::int64_t position;
  Part part;
};

/// Where one input's values are in each row.
struct InputColumns {
  const InputInfo* input;
  RowCollector rows;
  std::vector<Source> sources;
  std::map<std::pair<std::int64_t, Part>, std::size_t> column_of;  ///< by position and `column_parts`
};

void read_first_row(CsvReader& csv, const std::filesystem::path& path) {
  if (!csv.next_row()) throw Error(fmt::format("{}: the file has no rows", path.string()));
}

/// The positions that a column gives, from the first to one past the last. With no indices it fills the
/// input.
std::pair<std::int64_t, std::int64_t> positions_of(const InputInfo& input, const ElementName& element,
                                                   std::size_t column, const CsvReader& csv) {
  if (element.indices.empty()) return {0, element_count(input.shape)};
  const std::optional<std::int64_t> position = position_in(input.shape, element);
  if (!position) {
    csv.fail(column, fmt::format("there is no element {}: `{}` has shape {}, and indices start at 0",
                                 cite(csv.cells()[column]), input.name, to_string(input.shape)));
  }
  return {*position, *position + 1};
}

void assign_column(InputColumns& columns, const ElementName& element, std::size_t column,
                   const CsvReader& csv) {
  const InputInfo& input = *columns.input;
  const std::string heading = cite(csv.cells()[column]);
  if (element.part != Part::whole && !is_complex(input.type)) {
    csv.fail(column, fmt::format("there is no {}, since `{}` is not complex", heading, input.name));
  }
  const auto [first, end] = positions_of(input, element, column, csv);
  for (std::int64_t position = first; position < end; ++position) {
    columns.sources.push_back({column, position, element.part});
    for (const Part part : column_parts(input.type)) {
      if (element.part != Part::whole && element.part != part) continue;
      const auto [earlier, is_new] = columns.column_of.emplace(std::pair(position, part), column);
      if (!is_new)
        csv.fail(column, fmt::format("{} repeats what column {} gives", heading, earlier->second + 1));
    }
  }
}

void require_every_element(const InputColumns& columns, const CsvReader& csv) {
  constexpr std::size_t most_named = 8;
  const InputInfo& input = *columns.input;
  std::vector<std::string> missing;
  for (std::int64_t position = 0; position < element_count(input.shape); ++position) {
    for (const Part part : column_parts(input.type)) {
      if (!columns.column_of.contains({position, part})) {
        missing.push_back(cite(element_name(input.name, input.shape, position, part)));
      }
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

/// Null if it is none. A column under an input's exact name beats one in another case.
const InputInfo* input_headed(const std::string& heading, std::size_t column, const CsvReader& csv,
                              const Description& model) {
  if (const InputInfo* input = model.find_input(heading)) return input;
  std::vector<const InputInfo*> alike = inputs_headed(model, heading);
  for (const std::string& cell : alike.empty() ? std::span<const std::string>() : csv.cells())
    std::erase(alike, model.find_input(parse_element_name(cell).array));
  if (alike.size() > 1) {
    csv.fail(column, fmt::format("{} may mean `{}` or `{}`; write it as the model does", cite(heading),
                                 alike[0]->name, alike[1]->name));
  }
  return alike.empty() ? nullptr : alike[0];
}

std::vector<InputColumns> match_header(const CsvReader& csv, const Description& model,
                                       std::vector<std::string>& ignored, const Warn& warn) {
  std::vector<InputColumns> matched;
  for (std::size_t column = 0; column < csv.cells().size(); ++column) {
    const ElementName element = parse_element_name(csv.cells()[column]);
    const InputInfo* input = input_headed(element.array, column, csv, model);
    if (input == nullptr) {
      ignored.push_back(element.array);
      continue;
    }
    if (input->kind == InputInfo::Kind::array) {
      csv.fail(column, fmt::format("`{0}` is an array that all samples share, so it cannot be a column; "
                                   "give it a file of its own, with --set {0}=@FILE",
                                   input->name));
    }
    auto columns = std::ranges::find(matched, input, &InputColumns::input);
    if (columns == matched.end()) {
      // `E` and `e` may well be different things.
      if (model.find_input(element.array) == nullptr)
        warn(fmt::format("{}: taking {} for `{}`", csv.path().string(), cite(element.array), input->name));
      columns = matched.insert(columns, {input, RowCollector(input->type, input->shape)});
    }
    assign_column(*columns, element, column, csv);
  }
  for (const InputColumns& columns : matched) require_every_element(columns, csv);
  return matched;
}

void collect_row(InputColumns& columns, const CsvReader& csv, CsvNumbers& numbers) {
  for (const Source& source : columns.sources) {
    const std::string_view number = numbers.at(source.column);
    try {
      columns.rows.set(source.position, source.part, number);
    } catch (const Error& error) {
      csv.fail(source.column, fmt::format("for `{}`, {}", columns.input->name, error.what()));
    }
  }
  columns.rows.end_row();
}

/// A first row that names no input may be no header at all.
void refuse_misplaced_header(CsvReader& csv, const Description& model) {
  if (std::ranges::any_of(csv.cells(), is_number_cell)) {
    csv.fail("expected a header that names the columns (with no `#` before it), but found numbers");
  }
  const auto names_input = [&](const std::string& cell) {
    return model.find_input(parse_element_name(cell).array) != nullptr;
  };
  while (csv.next_row()) {
    if (std::ranges::any_of(csv.cells(), names_input)) {
      csv.fail(
          "this looks like the header, but rows of numbers or too many lines stand above it; start those "
          "with `#`");
    }
  }
}

bool is_labelled_as_summary(const std::vector<std::string>& cells) {
  const auto is_label = [](const std::string& cell) {
    constexpr std::array labels = {"total", "totals", "sum", "mean", "average"};
    return std::ranges::any_of(labels, [&](const char* label) { return equal_ignoring_case(cell, label); });
  };
  return std::ranges::any_of(cells, is_label);
}

/// Whether a table's columns are headed `z.re`, `z.im` and so on, two for each complex number.
bool is_headed_in_pairs(const std::vector<std::string>& header) {
  for (std::size_t column = 0; column < header.size(); ++column) {
    if (parse_element_name(header[column]).part != (column % 2 == 0 ? Part::re : Part::im)) return false;
  }
  return header.size() % 2 == 0;
}

Shape table_shape(std::int64_t rows, std::int64_t columns, const InputInfo& input) {
  const bool is_list = rows == 1 || columns == 1;
  Shape list = {rows * columns};
  if (input.shape.empty() && columns == 1) return rows == 1 ? Shape{} : list;
  const bool takes_list =
      input.kind == InputInfo::Kind::array ? input.shape.size() == 1 : input.shape == list;
  return is_list && takes_list ? list : Shape{rows, columns};
}

}  // namespace

std::vector<GivenInput> read_csv_inputs(const std::filesystem::path& path, const Description& model,
                                        const Warn& warn) {
  CsvReader csv(path);
  skip_to_header(csv, [&](std::string_view cell) {
    return !inputs_headed(model, parse_element_name(cell).array).empty();
  });
  read_first_row(csv, path);
  std::vector<std::string> ignored;
  std::vector<InputColumns> matched = match_header(csv, model, ignored, warn);
  if (matched.empty()) {
    refuse_misplaced_header(csv, model);
    refuse_file_of_no_input(model, ignored, path.string());
  }
  warn_of_ignored_names(model, ignored, path.string(), warn);

  csv.expect_samples();
  CsvNumbers numbers(csv);
  bool ends_in_summary = false;
  // Such a label in the first row too is only the name of a kind of sample.
  std::optional<bool> starts_with_summary;
  while (csv.next_row()) {
    for (InputColumns& columns : matched) collect_row(columns, csv, numbers);
    ends_in_summary = !ignored.empty() && is_labelled_as_summary(csv.cells());
    if (!starts_with_summary) starts_with_summary = ends_in_summary;
  }
  numbers.finish();
  if (ends_in_summary && starts_with_summary == false) {
    throw Error(fmt::format(
        "{}: its last row looks like a total or a mean; delete it, or change its label if it is a sample",
        path.string()));
  }
  std::vector<GivenInput> inputs;
  inputs.reserve(matched.size());
  for (InputColumns& columns : matched) {
    inputs.push_back({columns.input, std::move(columns.rows).finish(), path.string()});
  }
  return inputs;
}

StoredArray read_csv_table(const std::filesystem::path& path, const InputInfo& input) {
  CsvReader csv(path, CsvReader::Layout::table);
  skip_to_table_header(csv);
  read_first_row(csv, path);
  bool has_row = true;
  bool in_pairs = false;
  if (is_table_header(csv.cells())) {
    in_pairs = is_complex(input.type) && is_headed_in_pairs(csv.cells());
    const bool takes_one_column = input.shape.size() <= (input.kind == InputInfo::Kind::array ? 1 : 0);
    csv.cells().size() == 1 && !takes_one_column ? csv.pass_title() : csv.pass_header();
    if (input.shape.empty()) csv.expect_samples();
    has_row = csv.next_row();
  }
  const std::size_t cells = csv.cells().size();
  const auto width = static_cast<std::int64_t>(in_pairs ? cells / 2 : cells);
  InputColumns columns{&input, RowCollector(input.type, {width})};
  for (std::int64_t position = 0; position < width; ++position) {
    if (in_pairs) columns.sources.push_back({columns.sources.size(), position, Part::re});
    columns.sources.push_back({columns.sources.size(), position, in_pairs ? Part::im : Part::whole});
  }
  if (columns.sources.size() != cells) csv.fail("the last complex number of this row has no imaginary part");

  CsvNumbers numbers(csv);
  for (; has_row; has_row = csv.next_row()) collect_row(columns, csv, numbers);
  numbers.finish();
  StoredArray table = std::move(columns.rows).finish();
  table.shape = table_shape(table.shape.front(), width, input);
  return table;
}

}  // namespace kernelc::study
