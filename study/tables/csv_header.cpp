#include "study/tables/csv_header.hpp"

#include <algorithm>
#include <set>

#include "study/tables/cells.hpp"
#include "study/tables/csv_preview.hpp"
#include "study/tables/table_header.hpp"
#include "study/tables/units.hpp"

namespace kernelc::study {
namespace {

/// A row that may be the header.
struct Candidate {
  PreviewRow row;
  std::set<std::string> names;
  CsvLayout layout;
  bool is_separator_unclear = false;
};

class HeaderSearch {
 public:
  HeaderSearch(const CsvPreview& preview, const HeadingMatcher& matcher)
      : preview_(preview), matcher_(matcher) {}

  // A title may mention inputs too. A row of units may seem to, but will not have all the header's.
  [[nodiscard]] std::optional<Candidate> among_rows() const {
    std::optional<Candidate> header;
    for (std::size_t line = preview_.next_row(0); line < preview_.size();) {
      if (is_all_numbers(line) || (header && stands_under(*header, line))) break;
      Candidate found = best_reading(line);
      line = preview_.next_row(found.names.empty() ? line + 1 : found.row.end);
      if (found.names.empty()) continue;
      if (header && !std::ranges::includes(found.names, header->names)) break;
      header = std::move(found);
    }
    return header;
  }

  /// Any title has spaces, so only the row below can show that they separate columns.
  [[nodiscard]] std::optional<Candidate> aligned_by_spaces() const {
    for (std::size_t line = preview_.next_row(0); line < preview_.size() && !is_all_numbers(line);
         line = preview_.next_row(line + 1)) {
      Candidate found = reading(preview_.headings(line, CsvSplitter::blanks));
      if (found.names.empty()) continue;
      CsvLayout layout = found.layout;
      preview_.pass_under_header(layout);
      const PreviewRow first = preview_.numbers(preview_.next_row(layout.first_line));
      const bool is_aligned = first.separator == CsvSplitter::blanks || first.separator == '\t';
      if (is_aligned && first.count_numbers() > 0 && reading(first).names.empty()) return found;
    }
    return std::nullopt;
  }

  /// As NumPy's `savetxt` writes it: the last comment above the data that is as wide as they are.
  [[nodiscard]] std::optional<Candidate> in_comment() const {
    const PreviewRow first = preview_.numbers(preview_.next_row(0));
    if (first.count_numbers() == 0 && first.line < preview_.size()) return std::nullopt;
    for (std::size_t line = first.line; line-- > 0;) {
      std::optional<Candidate> found = comment_above(first, line);
      if (!found || found->row.count_numbers() == found->layout.width) continue;
      const bool may_be_units = std::ranges::all_of(
          found->row.cells, [](const std::string& cell) { return cell == "-" || is_unit_cell(cell); });
      if (may_be_units && line > 0 &&
          comment_above(first, line - 1).value_or(Candidate()).names.size() >=
              std::max<std::size_t>(found->names.size(), 1))
        continue;
      return found->names.empty() ? std::nullopt : found;
    }
    return std::nullopt;
  }

  [[nodiscard]] Candidate reading(PreviewRow row) const {
    Candidate candidate{.layout = {.headings = row.cells,
                                   .header_line = row.line,
                                   .first_line = row.end,
                                   .separator = row.separator,
                                   .width = row.cells.size()}};
    for (std::size_t column = 0; column < row.cells.size(); ++column) {
      const std::optional<KnownHeading> known = matcher_.recognise(row.cells[column]);
      if (!known) continue;
      candidate.names.insert(known->name);
      (known->holds_text ? candidate.layout.text_columns : candidate.layout.number_columns).push_back(column);
    }
    candidate.row = std::move(row);
    return candidate;
  }

  /// By the separator under which the line has the most known headings.
  [[nodiscard]] Candidate best_reading(std::size_t line) const {
    std::vector<Candidate> readings;
    for (const char separator : {CsvSplitter::no_separator, ',', ';', '\t'})
      readings.push_back(reading(preview_.headings(line, separator)));
    Candidate best = *std::ranges::max_element(
        readings, {}, [](const Candidate& each) { return std::pair(each.names.size(), each.layout.width); });
    best.is_separator_unclear = !std::ranges::all_of(
        readings, [&](const Candidate& other) { return std::ranges::includes(best.names, other.names); });
    return best;
  }

 private:
  /// Nothing unless the line is a comment that is as wide as the row. Their separators may differ.
  [[nodiscard]] std::optional<Candidate> comment_above(const PreviewRow& first, std::size_t line) const {
    std::optional<Candidate> best;
    for (const char separator : {first.separator, ',', ';', '\t', CsvSplitter::blanks}) {
      Candidate found = reading(preview_.headings(line, separator));
      if (!preview_.is_comment(line) || found.layout.width != first.cells.size() ||
          found.row.cells == Cells{""})
        continue;
      found.layout.separator = first.separator;
      if (!best || found.names.size() > best->names.size()) best = std::move(found);
    }
    return best;
  }

  [[nodiscard]] bool is_all_numbers(std::size_t line) const {
    const PreviewRow row = preview_.numbers(line);
    return row.cells.size() > 1 && row.count_numbers() == row.cells.size();
  }

  /// Whether the line holds values or units for that header.
  [[nodiscard]] bool stands_under(const Candidate& header, std::size_t line) const {
    const CsvLayout& layout = header.layout;
    const Cells cells = preview_.row(line, layout.separator).cells;
    const auto has_number = [&](std::size_t column) {
      return column < cells.size() && is_number_cell(cells[column]);
    };
    if (std::ranges::any_of(layout.number_columns, has_number)) return true;
    return layout.number_columns.empty()
               ? cells.size() == layout.width && best_reading(line).names.size() <= header.names.size()
               : cells.size() == layout.width && preview_.holds_units(line, layout);
  }

  const CsvPreview& preview_;
  const HeadingMatcher& matcher_;
};

/// For a file with no known heading: throws `Error` if there is a likely cause, or gives the row to complain
/// of.
CsvLayout layout_of_unknown_file(LineReader& lines, const HeadingMatcher& matcher) {
  constexpr std::size_t lines_searched = 1000;
  const CsvPreview preview(lines.look_ahead(lines_searched), false);
  const HeaderSearch search(preview, matcher);
  Cursor cursor{lines.path().string()};
  const std::size_t first = preview.next_row(0);
  if (first == preview.size()) cursor.fail("the file has no rows");
  cursor.row = static_cast<std::int64_t>(first) + 1;
  if (const PreviewRow row = preview.numbers(first);
      !row.cells.empty() && row.count_numbers() == row.cells.size())
    cursor.fail("expected a header that names the columns, but found numbers");
  if (preview.words(first).cells.size() == 1 && preview.line(first).find('|') != std::string::npos)
    cursor.fail("`|` does not separate cells; use commas, semicolons, tabs or spaces");
  for (std::size_t line = first; line < preview.size(); line = preview.next_row(line + 1)) {
    cursor.row = static_cast<std::int64_t>(line) + 1;
    if (!search.best_reading(line).names.empty())
      cursor.fail(
          "this looks like the header, but rows of numbers or too many lines stand above it; start those "
          "with `#`");
  }
  const CsvLayout table = find_table_layout(preview, nullptr);
  const PreviewRow header =
      table.headings.empty() ? preview.words(first) : preview.headings(table.header_line, table.separator);
  return search.reading(header).layout;
}

}  // namespace

CsvLayout find_header(LineReader& lines, const HeadingMatcher& matcher) {
  CsvPreview preview(lines.look_ahead(most_lines_above_data), false);
  const HeaderSearch search(preview, matcher);
  std::optional<Candidate> header = search.among_rows();
  if (!header) {
    preview.allow_percent_comments();
    header = search.in_comment();
  }
  if (!header) header = search.aligned_by_spaces();
  if (!header) return layout_of_unknown_file(lines, matcher);
  if (header->is_separator_unclear) {
    Cursor{lines.path().string(), static_cast<std::int64_t>(header->row.line) + 1}.fail(
        "the header has more than one of comma, semicolon and tab, so the separator is unclear; quote names "
        "that hold a separator");
  }

  const std::size_t below = preview.next_row(header->row.end);
  const PreviewRow first =
      header->layout.width == 1 ? preview.numbers(below) : preview.row(below, header->layout.separator);
  if (preview.has_row_names(header->row, first) || preview.has_printed_index(header->row, first)) {
    header->row.cells.insert(header->row.cells.begin(), "");
    header->row.separator = first.separator;
    return search.reading(header->row).layout;
  }
  preview.pass_under_header(header->layout);
  return header->layout;
}

}  // namespace kernelc::study
