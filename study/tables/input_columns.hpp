#pragma once

#include <span>
#include <vector>

#include "study/tables/cells.hpp"
#include "study/tables/headings.hpp"

namespace kernelc::study {

/// A column, and the elements that it gives in each row of an input.
struct ColumnSource {
  std::size_t column;
  std::int64_t first;
  std::int64_t count;
  Part part;
};

/// Where one input's values are in each row of a table.
struct InputColumns {
  const InputInfo* input;
  Shape row_shape;  ///< a sample's value; for an `array`, all but its first axis
  std::vector<ColumnSource> sources;
  const std::vector<std::string>* levels = nullptr;
};

/// Gathers the claims by input. Throws `Error` unless each element has just one column. `cell_shapes` is for
/// tables whose cells may hold arrays, and may be empty.
[[nodiscard]] std::vector<InputColumns> lay_out_inputs(std::span<const Claim> claims,
                                                       std::span<const Heading> headings,
                                                       std::span<const Shape> cell_shapes,
                                                       const HeadingMatcher& matcher, const Cursor& cursor);

/// The rows of an `array` are no samples.
[[nodiscard]] GivenInput input_of_rows(const InputInfo& input, StoredArray rows, const std::string& origin);

/// Turns the text of cells into the values of inputs.
class CellReader {
 public:
  /// With a `matcher`, a message about text shows what the options can do.
  CellReader(const Cursor& cursor, bool is_comma_decimal, const HeadingMatcher* matcher)
      : cursor_(cursor), marks_(cursor, is_comma_decimal), matcher_(matcher) {}

  /// Stores into the row that starts at element `start` of `rows`.
  void read(std::string_view cell, const InputColumns& columns, const ColumnSource& source, Array& rows,
            std::int64_t start);
  /// Throws `Error` for what only the whole table can show.
  void finish() const { marks_.finish(); }

 private:
  [[nodiscard]] std::string level_of(std::string_view cell, const InputColumns& columns,
                                     std::size_t column) const;
  [[nodiscard]] std::string hint_for(std::string_view cell, const InputInfo& input) const;

  const Cursor& cursor_;
  DecimalMarks marks_;
  const HeadingMatcher* matcher_;
};

/// Throws `Error` if a table ends in a total, by what stands in a column that gives no input. Such a label in
/// the first row too is only the name of a kind of sample.
void refuse_row_of_totals(std::span<const std::string> first_row, std::span<const std::string> last_row,
                          std::span<const InputColumns> inputs, const std::string& origin);

}  // namespace kernelc::study
