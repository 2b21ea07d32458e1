#pragma once

#include "study/tables/headings.hpp"

namespace kernelc::study {

/// NONMEM's users head the first column `C`, and write a `C` there to leave a row out.
class CommentedRows {
 public:
  /// It finds none unless the rows are grouped by `--by`, and nothing reads that column.
  CommentedRows(const MatchedHeadings& matched, std::span<const Heading> headings, const ColumnRules& rules);

  [[nodiscard]] bool may_exist() const { return may_exist_; }
  /// Given each row's first cell in turn. Throws `Error` if the column turns out to hold data too.
  bool marks(std::string_view cell, const Cursor& cursor);
  [[nodiscard]] std::int64_t count() const { return count_; }

 private:
  bool may_exist_;
  std::int64_t count_ = 0;
  std::string other_;  ///< a cell that is neither a mark nor blank
};

}  // namespace kernelc::study
