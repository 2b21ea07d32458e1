#pragma once

#include <map>
#include <set>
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
  /// The heading of the column whose values are the samples. It is among the `labels` too.
  std::optional<std::string> by;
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

/// A heading that nearly names an input. It is an error unless something else gives that input.
struct NearMiss {
  const InputInfo* input;
  std::string message;
};

/// What can only be judged once every source of inputs is known.
struct ColumnFindings {
  std::vector<NearMiss> near_misses;
  /// The keys of `ColumnRules::headings` and `ColumnRules::levels` that met a column.
  std::set<std::string> headings_met;
  std::set<std::string> levels_met;
  /// The headings that gave no input, for suggestions.
  std::vector<std::string> other_headings;
  std::vector<std::string> ignored;  ///< those of them that are no label and no index either

  void add(const ColumnFindings& more);
  /// Throws `Error` for a rule that met no column, or a near miss of an input that is not among `given`:
  /// those that any table, setting or sweep gives.
  void check(const ColumnRules& rules, const std::set<const InputInfo*>& given) const;
};

/// What a file or a table in memory gives.
struct Table {
  std::vector<GivenInput> inputs;
  /// In the order of `ColumnRules::labels`. They have a row for each sample, and may be all that there is.
  std::vector<Label> labels;
  ColumnFindings findings;
  std::string origin;
  bool holds_arrays = false;  ///< which need not have the same rows
  /// For a file of text: each row that does not follow the one before on the next line, with its line.
  std::vector<std::pair<std::int64_t, std::int64_t>> lines;

  /// `line 7`, or `row 5`.
  [[nodiscard]] std::string place_of(std::int64_t row) const;
};

/// A column of a table in memory, such as a DataFrame. Numbers have the rows as their first axis, and more
/// axes if each cell holds an array.
struct GivenColumn {
  std::string heading;
  std::variant<View, std::vector<std::string>> cells;
  bool is_index = false;  ///< then it is no surprise if it gives no input
};

/// Reads a table in memory by the rules of a file, and keeps no reference to it.
[[nodiscard]] Table read_columns(std::span<const GivenColumn> columns, const Description& model,
                                 const ColumnRules& rules, const Warn& warn);

}  // namespace kernelc::study
