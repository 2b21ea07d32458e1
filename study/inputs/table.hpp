#pragma once

#include <map>
#include <span>

#include "runtime/view.hpp"
#include "study/batch.hpp"
#include "study/inputs/given_input.hpp"

namespace kernelc::study {

/// How the columns of a table become inputs, wherever the table comes from.
struct ColumnRules {
  /// `--column`: for an input or an element, the heading of its column.
  std::map<std::string, std::string> headings;
  /// `--levels`: for an input, the texts that stand for 0, 1, ...
  std::map<std::string, std::vector<std::string>> levels;
  /// The headings of the columns to copy to the results, where the table has them.
  std::vector<std::string> labels;
  /// For results that are written as text, where even a number keeps its spelling.
  bool labels_stay_text = false;
};

/// A column that is copied to the results.
struct Label {
  Column column;
  StoredArray rows;
};

/// What a file or a table in memory gives.
struct Table {
  std::vector<GivenInput> inputs;
  std::vector<Label> labels;
};

/// A column of a table in memory, such as a DataFrame. Numbers have the rows as their first axis, and more
/// axes if each cell holds an array.
struct GivenColumn {
  std::string heading;
  std::variant<View, std::vector<std::string>> cells;
  bool is_index = false;  ///< then it is no surprise if it gives no input
};

}  // namespace kernelc::study
