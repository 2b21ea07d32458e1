#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "runtime/conversion.hpp"
#include "study/inputs/table.hpp"
#include "study/sample_axis.hpp"
#include "study/tables/commented_rows.hpp"
#include "study/tables/input_columns.hpp"
#include "study/tables/labels.hpp"
#include "study/text/numbers.hpp"

namespace kernelc::study {
namespace {

using Texts = std::vector<std::string>;

std::int64_t rows_in(const GivenColumn& column) {
  const auto* numbers = std::get_if<View>(&column.cells);
  return numbers != nullptr ? numbers->shape[0] : std::ssize(std::get<Texts>(column.cells));
}

std::int64_t rows_at_once(const Shape& row_shape) {
  constexpr std::int64_t elements_at_once = 8192;
  return std::max<std::int64_t>(1, elements_at_once / std::max<std::int64_t>(1, element_count(row_shape)));
}

/// The type that holds all values of a caller's, but for the upper half of `u64`. A `u8` would pass for a
/// status.
DType type_to_copy(Element type) {
  return type == Element::u8 || type > Element::c128 ? DType::i64 : static_cast<DType>(type);
}

/// Reads the columns of a table in memory, some rows at a time.
class MemoryTable {
 public:
  MemoryTable(std::span<const GivenColumn> columns, const Description& model, const ColumnRules& rules)
      : columns_(columns), rules_(rules), matcher_(model, rules), reader_(cursor_, false, &matcher_) {
    for (const GivenColumn& column : columns) {
      names_.push_back(column.heading);
      headings_.push_back({column.heading, column.is_index});
      const auto* numbers = std::get_if<View>(&column.cells);
      if (numbers != nullptr && (numbers->shape.empty() || numbers->on_device))
        cursor_.fail(fmt::format("{} must have rows, in the host's memory", cite(column.heading)));
      if (rows_in(column) != rows_in(columns[0])) {
        cursor_.fail(fmt::format("{} has {}, but {} has {}", cite(column.heading),
                                 count_of(rows_in(column), "row"), cite(names_[0]),
                                 with_separators(rows_in(columns[0]))));
      }
      rows_ = rows_in(column);
      cell_shapes_.push_back(numbers != nullptr ? without_sample_axis(numbers->shape) : Shape{});
    }
    cursor_.names = names_;
  }

  Table read(const Warn& warn) && {
    MatchedHeadings matched = matcher_.match(headings_, cursor_, warn);
    refuse_commented_rows(matched);
    if (rows_ == 0) assume_cell_shapes(matched.claims);
    const std::vector<InputColumns> inputs =
        lay_out_inputs(matched.claims, headings_, cell_shapes_, matcher_, cursor_);
    Table table{.findings = std::move(matched.findings), .origin = cursor_.origin};
    for (const InputColumns& columns : inputs)
      table.inputs.push_back(input_of_rows(*columns.input, rows_of(columns), cursor_.origin));
    reader_.finish();
    if (rows_ > 0) refuse_row_of_totals(texts_in_row(0), texts_in_row(rows_ - 1), inputs, cursor_.origin);
    for (const auto& [column, name] : matched.labels) table.labels.push_back(label_of(column, name));
    return table;
  }

 private:
  void refuse_commented_rows(const MatchedHeadings& matched) const {
    CommentedRows commented(matched, headings_, rules_);
    const auto* marks = commented.may_exist() ? std::get_if<Texts>(&columns_[0].cells) : nullptr;
    if (marks == nullptr) return;
    Cursor cursor = cursor_;
    for (cursor.row = 0; cursor.row < rows_; ++cursor.row) {
      if (commented.marks((*marks)[cursor.row], cursor))
        cursor.fail(0, "NONMEM leaves out a row that is marked `C`; drop such rows, or else the column");
    }
  }

  /// With no rows, there are no cells to show their shape.
  void assume_cell_shapes(std::span<const Claim> claims) {
    for (const Claim& claim : claims) {
      Shape& shape = cell_shapes_[claim.column];
      if (claim.input->kind != InputInfo::Kind::array || claim.input->shape.empty() ||
          !claim.element.indices.empty() || !shape.empty())
        continue;
      shape = without_sample_axis(claim.input->shape);
      for (std::int64_t& extent : shape) extent = std::max<std::int64_t>(extent, 0);
    }
  }

  [[nodiscard]] Texts texts_in_row(std::int64_t row) const {
    Texts cells;
    for (const GivenColumn& column : columns_) {
      const auto* texts = std::get_if<Texts>(&column.cells);
      cells.push_back(texts != nullptr ? (*texts)[row] : "");
    }
    return cells;
  }

  [[nodiscard]] Array converted(std::size_t column, const std::string& name, DType type, std::int64_t first,
                                std::int64_t count) const {
    View block = std::get<View>(columns_[column].cells);
    block.data += first * block.strides[0];
    block.shape[0] = count;
    Array values(type, block.shape);
    convert({name, block, fmt::format("{}, column {}", cursor_.origin, cite(names_[column]))}, values,
            first * element_count(cell_shapes_[column]));
    return values;
  }

  /// A number is written out, to be looked up among levels or to stay a label.
  [[nodiscard]] std::string text_at(std::size_t column, std::int64_t row) const {
    if (const auto* texts = std::get_if<Texts>(&columns_[column].cells)) return (*texts)[row];
    const View& numbers = std::get<View>(columns_[column].cells);
    if (!cell_shapes_[column].empty())
      cursor_.fail(column, "expected one value in each row, but found an array");
    if (numbers.type == Element::u64) {
      std::uint64_t value = 0;
      std::memcpy(&value, numbers.data + row * numbers.strides[0], sizeof value);
      return std::to_string(value);
    }
    std::string text;
    append_element(text, converted(column, names_[column], type_to_copy(numbers.type), row, 1), 0);
    return text;
  }

  void copy_numbers(const InputColumns& columns, const ColumnSource& source, std::int64_t first,
                    Array& block) const {
    const DType type = source.part == Part::whole ? block.type() : part_type(block.type());
    const Array values = converted(source.column, columns.input->name, type, first, block.shape()[0]);
    const std::int64_t size = bytes_of(type, {});
    const std::int64_t stride = bytes_of(block.type(), {});
    const std::int64_t per_row = element_count(columns.row_shape);
    const bool fills = cell_shapes_[source.column].empty();
    std::byte* const start =
        block.bytes().data() + source.first * stride + (source.part == Part::im ? size : 0);
    for (std::int64_t row = 0; row < block.shape()[0]; ++row) {
      for (std::int64_t i = 0; i < source.count; ++i)
        std::memcpy(start + (row * per_row + i) * stride,
                    &values.bytes()[(fills ? row : row * per_row + i) * size], size);
    }
  }

  [[nodiscard]] StoredArray rows_of(const InputColumns& columns) {
    StoredArray rows{columns.input->type, with_sample_axis(rows_, columns.row_shape)};
    const std::int64_t step = rows_at_once(columns.row_shape);
    for (std::int64_t first = 0; first < rows_; first += step) {
      Array block(rows.type, with_sample_axis(std::min(step, rows_ - first), columns.row_shape));
      for (const ColumnSource& source : columns.sources) {
        if (columns.levels == nullptr && std::holds_alternative<View>(columns_[source.column].cells)) {
          copy_numbers(columns, source, first, block);
          continue;
        }
        for (std::int64_t row = 0; row < block.shape()[0]; ++row) {
          cursor_.row = first + row;
          reader_.read(text_at(source.column, cursor_.row), columns, source, block,
                       row * element_count(columns.row_shape));
        }
      }
      rows.bytes.append(block.bytes());
    }
    return rows;
  }

  [[nodiscard]] Label label_of(std::size_t column, const std::string& name) {
    const Shape& shape = cell_shapes_[column];
    const auto* numbers = std::get_if<View>(&columns_[column].cells);
    // Ids that are hashes may be too large for an int, and then become text.
    if (numbers == nullptr || (numbers->type == Element::u64 && shape.empty())) {
      LabelCollector collector(name, column, rules_.labels_stay_text, false);
      for (cursor_.row = 0; cursor_.row < rows_; ++cursor_.row)
        collector.add(text_at(column, cursor_.row), cursor_);
      return collector.finish();
    }
    const DType type = type_to_copy(numbers->type);
    Label label{{name, type, shape}, {type, numbers->shape}};
    for (std::int64_t first = 0; first < rows_; first += rows_at_once(shape))
      label.rows.bytes.append(
          converted(column, name, type, first, std::min(rows_at_once(shape), rows_ - first)).bytes());
    return label;
  }

  std::span<const GivenColumn> columns_;
  const ColumnRules& rules_;
  Texts names_;
  std::vector<Heading> headings_;
  std::vector<Shape> cell_shapes_;
  std::int64_t rows_ = 0;
  Cursor cursor_{"the table"};
  HeadingMatcher matcher_;
  CellReader reader_;
};

}  // namespace

Table read_columns(std::span<const GivenColumn> columns, const Description& model, const ColumnRules& rules,
                   const Warn& warn) {
  return MemoryTable(columns, model, rules).read(warn);
}

}  // namespace kernelc::study
