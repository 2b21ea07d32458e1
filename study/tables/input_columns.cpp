#include "study/tables/input_columns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "study/sample_axis.hpp"
#include "study/tables/units.hpp"
#include "study/text/characters.hpp"
#include "study/text/decoder.hpp"
#include "study/text/literal.hpp"
#include "study/text/numbers.hpp"
#include "support/nearest_name.hpp"

namespace kernelc::study {
namespace {

bool is_shared_array(const InputInfo& input) { return input.kind == InputInfo::Kind::array; }

bool may_be_missing(const InputInfo& input) { return input.has_rows() && input.type >= DType::f32; }

/// Lays out one input.
class InputLayout {
 public:
  InputLayout(std::span<const Heading> headings, std::span<const Shape> cell_shapes, const Cursor& cursor,
              const InputInfo& input)
      : headings_(headings),
        cell_shapes_(cell_shapes),
        cursor_(cursor),
        input_(input),
        columns_{&input, input.shape} {}

  InputColumns of(std::span<const Claim> claims) && {
    if (takes_rows_of_table(claims[0])) columns_.row_shape = without_sample_axis(input_.shape);
    settle_named_extents(claims);
    for (const Claim& claim : claims) assign(claim);
    require_every_element();
    return std::move(columns_);
  }

 private:
  [[nodiscard]] Shape cell_shape(const Claim& claim) const {
    return cell_shapes_.empty() ? Shape{} : cell_shapes_[claim.column];
  }
  /// A param with rows may also have all of them in each row of the table: in its cells, or side by side.
  [[nodiscard]] bool takes_rows_of_table(const Claim& claim) const {
    const std::size_t rank = input_.shape.size();
    if (is_shared_array(input_)) return rank > 0;
    return input_.has_rows() && claim.element.indices.size() < rank && cell_shape(claim).size() < rank;
  }

  [[nodiscard]] std::string heading(const Claim& claim) const {
    return cite(tidy_heading(headings_[claim.column].text));
  }

  [[noreturn]] void refuse_shape(const Claim& claim, const std::string& cause) const {
    if (!is_shared_array(input_))
      cursor_.fail(claim.column, fmt::format("{}: `{}` has shape {}, and indices start at 0", cause,
                                             input_.name, to_string(columns_.row_shape)));
    cursor_.fail(claim.column,
                 fmt::format("{0}: `{1}` is an array that all samples share, and the table's rows are its "
                             "first axis; or give it a file of its own, with --set {1}=@FILE",
                             cause, input_.name));
  }

  /// An `array` is as wide as its columns or cells say. No index can reach past the number of columns.
  void settle_named_extents(std::span<const Claim> claims) {
    Shape& shape = columns_.row_shape;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      if (shape[axis] >= 0) continue;
      shape[axis] = 0;
      for (const Claim& claim : claims) {
        if (claim.element.indices.size() == shape.size())
          shape[axis] =
              std::max(shape[axis], std::min(claim.element.indices[axis], std::ssize(headings_)) + 1);
        if (cell_shape(claim).size() == shape.size()) shape[axis] = cell_shape(claim)[axis];
      }
    }
    double elements = 1;
    for (const std::int64_t extent : shape) elements *= static_cast<double>(extent);
    if ((is_shared_array(input_) || input_.has_rows()) && cell_shape(claims[0]).empty() &&
        elements > 16.0 * static_cast<double>(headings_.size()))
      refuse_shape(claims[0], "most elements have no column");
  }

  /// With no indices, a column fills the input, or holds all of it in each cell.
  [[nodiscard]] ColumnSource source_of(const Claim& claim) const {
    const Shape cell = cell_shape(claim);
    if (!claim.element.indices.empty()) {
      const std::optional<std::int64_t> position = position_in(columns_.row_shape, claim.element);
      if (!position) refuse_shape(claim, "there is no element " + heading(claim));
      if (!cell.empty())
        cursor_.fail(claim.column,
                     fmt::format("{} takes one number in each row, but holds arrays", heading(claim)));
      return {claim.column, *position, 1, claim.element.part};
    }
    if (cell != columns_.row_shape && (!cell.empty() || is_shared_array(input_)))
      refuse_shape(claim, fmt::format("the cells of {} have shape {}", heading(claim), to_string(cell)));
    return {claim.column, 0, element_count(columns_.row_shape), claim.element.part};
  }

  void assign(const Claim& claim) {
    if (claim.element.part != Part::whole && !is_complex(input_.type))
      cursor_.fail(claim.column,
                   fmt::format("there is no {}, since `{}` is not complex", heading(claim), input_.name));
    const ColumnSource& source = columns_.sources.emplace_back(source_of(claim));
    for (std::int64_t position = source.first; position < source.first + source.count; ++position) {
      for (const Part part : column_parts(input_.type)) {
        if (source.part != Part::whole && source.part != part) continue;
        const auto [earlier, is_new] = column_of_.emplace(std::pair(position, part), claim.column);
        if (!is_new)
          cursor_.fail(claim.column,
                       fmt::format("{} repeats what column {} gives", heading(claim), earlier->second + 1));
      }
    }
  }

  void require_every_element() const {
    constexpr std::size_t most_named = 8;
    std::vector<std::string> missing;
    for (std::int64_t position = 0; position < element_count(columns_.row_shape); ++position) {
      for (const Part part : column_parts(input_.type)) {
        if (!column_of_.contains({position, part}))
          missing.push_back(cite(element_name(input_.name, columns_.row_shape, position, part)));
      }
    }
    if (missing.empty()) return;
    if (missing.size() > most_named) {
      missing[most_named] = fmt::format("and {} more", missing.size() - most_named);
      missing.resize(most_named + 1);
    }
    cursor_.fail(fmt::format("`{}` needs a column for each element, and lacks {}", input_.name,
                             fmt::join(missing, ", ")));
  }

  std::span<const Heading> headings_;
  std::span<const Shape> cell_shapes_;
  const Cursor& cursor_;
  const InputInfo& input_;
  InputColumns columns_;
  std::map<std::pair<std::int64_t, Part>, std::size_t> column_of_;  ///< by position and `column_parts`
};

}  // namespace

std::vector<InputColumns> lay_out_inputs(std::span<const Claim> claims, std::span<const Heading> headings,
                                         std::span<const Shape> cell_shapes, const HeadingMatcher& matcher,
                                         const Cursor& cursor) {
  std::map<const InputInfo*, std::vector<Claim>> claims_on;
  for (const Claim& claim : claims) claims_on[claim.input].push_back(claim);
  std::vector<InputColumns> inputs;
  for (const Claim& claim : claims) {
    const auto own = claims_on.extract(claim.input);
    if (own.empty()) continue;
    inputs.push_back(InputLayout(headings, cell_shapes, cursor, *claim.input).of(own.mapped()));
    inputs.back().levels = matcher.levels_of(*claim.input);
  }
  return inputs;
}

GivenInput input_of_rows(const InputInfo& input, StoredArray rows, const std::string& origin) {
  return {&input, values_for(input, std::move(rows)), origin};
}

void CellReader::read(std::string_view cell, const InputColumns& columns, const ColumnSource& source,
                      Array& rows, std::int64_t start) {
  cell = trim(cell);
  const bool is_missing = may_be_missing(*columns.input) && (cell.empty() || cell == "." || cell == "NA") &&
                          (columns.levels == nullptr || std::ranges::count(*columns.levels, cell) == 0);
  const std::string level =
      columns.levels != nullptr && !is_missing ? level_of(cell, columns, source.column) : "";
  const std::string_view number = is_missing                  ? "nan"
                                  : columns.levels != nullptr ? std::string_view(level)
                                                              : marks_.plain(cell, source.column);
  try {
    for (std::int64_t i = 0; i < source.count; ++i)
      parse_element(number, rows, start + source.first + i, source.part);
  } catch (const Error& error) {
    cursor_.fail(source.column, fmt::format("for `{}`, {}{}", columns.input->name, error.what(),
                                            hint_for(cell, *columns.input)));
  }
}

std::string CellReader::level_of(std::string_view cell, const InputColumns& columns,
                                 std::size_t column) const {
  const std::vector<std::string>& levels = *columns.levels;
  if (cell.empty()) return "";
  const auto level = std::ranges::find(levels, cell);
  if (level != levels.end()) return std::to_string(level - levels.begin());
  if (!to_utf32(cell)) cursor_.fail(column, cite(cell) + " is not UTF-8; save the file as CSV UTF-8");
  cursor_.fail(column, fmt::format("for `{}`, {} is not among its --levels; {}", columns.input->name,
                                   cite(cell), suggestion(cell, levels)));
}

std::string CellReader::hint_for(std::string_view cell, const InputInfo& input) const {
  if (cell.empty() || is_number_cell(cell)) return "";
  if (stands_for_missing(cell) && may_be_missing(input))
    return "; a missing value is an empty cell, `.` or `NA`";
  if (stands_for_missing(cell))
    return "; a missing value cannot be run, so give it a number or delete the row";
  if (!to_utf32(cell)) return "; the text is not in UTF-8, so save the table as CSV in UTF-8";
  if (cell.size() > 1 && is_unit_cell(cell))
    return "; units belong in the headings, or in one row of nothing else below them";
  if (matcher_ == nullptr || !looks_like_name(cell)) return "";
  if (cursor_.names.empty() && matcher_->recognise(cell))
    return "; a file has one header, with the inputs side by side and a row for each sample";
  return fmt::format("; to read words as 0, 1, ..., list them all, as in --levels {}={},...", input.name,
                     for_shell(printable(cell.substr(0, 60))));
}

void refuse_row_of_totals(std::span<const std::string> first_row, std::span<const std::string> last_row,
                          std::span<const InputColumns> inputs, const std::string& origin) {
  if (last_row.empty()) return;
  std::vector<bool> gives_input(last_row.size());
  for (const InputColumns& columns : inputs) {
    for (const ColumnSource& source : columns.sources) gives_input[source.column] = true;
  }
  const auto is_summary = [&](std::span<const std::string> row) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      if (!gives_input[column] && is_summary_label(trim(row[column]))) return true;
    }
    return false;
  };
  if (!is_summary(last_row) || is_summary(first_row)) return;
  throw Error(fmt::format(
      "{}: its last row looks like a total or a mean; delete it, or change its label if it is a sample",
      origin));
}

}  // namespace kernelc::study
