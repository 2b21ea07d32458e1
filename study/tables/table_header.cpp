#include "study/tables/table_header.hpp"

#include <algorithm>
#include <numeric>

#include "study/tables/cells.hpp"
#include "study/tables/units.hpp"
#include "study/text/characters.hpp"

namespace kernelc::study {
namespace {

Cells all_words_of(const PreviewRow& row) {
  return row.cells.size() == 1 ? words_of(row.cells[0]) : row.cells;
}

/// How many columns at the left have no name, or the one that pandas gives an index that it has read back.
std::size_t count_index_columns(const Cells& headings) {
  const auto named = std::ranges::find_if(
      headings, [](const std::string& cell) { return !cell.empty() && !cell.starts_with("Unnamed: 0"); });
  return named == headings.end() ? 0 : named - headings.begin();
}

/// `,t,y`; or `,0,1` above an index that starts at 0, from a DataFrame whose columns have no names.
bool heads_index(const CsvPreview& preview, const PreviewRow& row) {
  if (count_index_columns(row.cells) == 0) return false;
  if (row.count_numbers() == 0) return looks_like_name(row.cells.back());
  for (std::size_t column = 1; column < row.cells.size(); ++column) {
    if (row.cells[column] != std::to_string(column - 1)) return false;
  }
  const Cells below = preview.row(preview.next_row(row.end), row.separator).cells;
  return !below.empty() && below[0] == "0";
}

/// Stricter than "not numbers": a mistyped or missing first value must not pass for a header.
bool starts_with_name(const PreviewRow& row) {
  const Cells words = all_words_of(row);
  return !words.empty() && looks_like_name(words[0]) && !is_number_cell(words[0]) &&
         !is_number_cell(row.cells[0]);
}

bool has_numbers(const PreviewRow& row) { return std::ranges::any_of(all_words_of(row), is_number_cell); }

/// A row of words that is no wider than the one above may be data, so there must be some other sign.
bool is_under_title(const PreviewRow& title, const PreviewRow& row, const CsvPreview& preview,
                    const InputInfo* input) {
  if (row.cells.size() > title.cells.size() || preview.line(title.line).starts_with("sep=")) return true;
  if (std::ranges::any_of(all_words_of(row), stands_for_missing) ||
      std::ranges::all_of(row.cells, is_unit_cell))
    return false;
  const auto names_input = [&](const PreviewRow& each) {
    return input != nullptr && split_off_unit(each.cells[0]).name == input->name;
  };
  if (names_input(title)) return false;
  const bool is_phrase = title.cells.size() == 1 && words_of(split_off_unit(title.cells[0]).name).size() > 1;
  return is_phrase || is_blank_line(preview.line(row.line - 1)) || names_input(row);
}

struct TableTop {
  std::optional<PreviewRow> header;
  std::size_t first_line = 0;
};

TableTop find_table_top(const CsvPreview& preview, const InputInfo* input) {
  TableTop top{.first_line = preview.percent_lines()};
  std::vector<std::size_t> lines_with_numbers;
  std::size_t line = preview.next_row(0);
  for (PreviewRow row; line < preview.size(); line = preview.next_row(row.end)) {
    row = preview.words(line);
    if (preview.is_ruled(line) || row.cells == Cells{""}) continue;
    if (heads_index(preview, row)) return {row, row.end};
    if (!starts_with_name(row)) break;
    if (has_numbers(row)) {
      lines_with_numbers.push_back(line);
    } else if (!top.header || is_under_title(*top.header, row, preview, input)) {
      top = {row, row.end};
    } else {
      break;
    }
  }
  // `TABLE NO. 1` is a title, unless it is as wide as the numbers below it.
  const PreviewRow first = preview.numbers(line);
  const auto is_as_wide = [&](std::size_t above) {
    return preview.row(above, first.separator).cells.size() == first.cells.size();
  };
  if (!top.header && !lines_with_numbers.empty() && first.count_numbers() > 0 &&
      std::ranges::none_of(lines_with_numbers, is_as_wide))
    top.first_line = lines_with_numbers.back() + 1;
  return top;
}

void set_table_width(CsvLayout& layout, std::size_t width, std::size_t index_columns) {
  layout.width = std::max(width, index_columns + 1);
  layout.number_columns.resize(layout.width - index_columns);
  std::iota(layout.number_columns.begin(), layout.number_columns.end(), index_columns);
}

bool takes_one_column(const InputInfo* input) {
  return input != nullptr && input->shape.size() <= (input->kind == InputInfo::Kind::array ? 1 : 0);
}

/// A row that says how the rows below a header are separated, and how wide they are.
PreviewRow pattern_under(const PreviewRow& header, const PreviewRow& first, const CsvPreview& preview,
                         const InputInfo* input) {
  if (header.cells.size() > 1 && header.separator != CsvSplitter::blanks) {
    // A name may hold another separator than the one between the columns.
    const PreviewRow names = preview.headings(header.line, first.separator);
    return first.separator != CsvSplitter::blanks && names.cells.size() > 1 ? names : header;
  }
  const bool may_be_one_number = first.separator == ',' || first.separator == CsvSplitter::no_separator;
  if (!may_be_one_number || !takes_one_column(input)) return first;
  // Under one name, `1,5` is one number; but a list may also be a row under a title.
  return {.cells = {""}, .separator = input->shape.empty() ? CsvSplitter::no_separator : ','};
}

}  // namespace

CsvLayout find_table_layout(const CsvPreview& preview, const InputInfo* input) {
  const auto [header, first_line] = find_table_top(preview, input);
  CsvLayout layout{.first_line = first_line, .is_table = true};
  if (!header) {
    const PreviewRow first = preview.numbers(preview.next_row(first_line));
    if (first.cells.size() > 1) layout.separator = first.separator;
    set_table_width(layout, first.cells.size(), 0);
    return layout;
  }
  const std::size_t index_columns = count_index_columns(header->cells);
  layout.header_line = header->line;
  layout.separator = header->cells.size() > 1 ? header->separator : CsvSplitter::blanks;
  set_table_width(layout, preview.headings(header->line, layout.separator).cells.size(), index_columns);
  preview.pass_under_header(layout);

  const PreviewRow first = preview.numbers(preview.next_row(layout.first_line));
  const PreviewRow names = preview.headings(header->line, first.separator);
  // An indented title may stand above a column of times that starts as an index does.
  const bool takes_all =
      input != nullptr && input->shape.size() == 2 && input->shape[1] == std::ssize(first.cells);
  const bool has_row_names =
      preview.has_row_names(names, first) || (!takes_all && preview.has_printed_index(names, first));
  const bool fills_rows = input != nullptr && input->kind != InputInfo::Kind::array &&
                          input->shape == Shape{std::ssize(first.cells)};
  layout.may_have_row_numbers =
      !has_row_names && !takes_all && !fills_rows && first.cells.size() == names.cells.size() + 1;
  PreviewRow pattern = has_row_names ? first : pattern_under(*header, first, preview, input);
  // Further down in one column, a comma could start a second.
  if (pattern.separator == CsvSplitter::no_separator && !takes_one_column(input)) pattern.separator = ',';
  layout.separator = pattern.separator;
  layout.headings = preview.headings(header->line, pattern.separator).cells;
  if (layout.headings.empty()) layout.headings = header->cells;
  if (has_row_names) layout.headings.insert(layout.headings.begin(), "");
  set_table_width(layout, pattern.cells.empty() ? layout.headings.size() : pattern.cells.size(),
                  index_columns + (has_row_names ? 1 : 0));
  return layout;
}

}  // namespace kernelc::study
