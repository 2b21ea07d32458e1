#include "study/tables/commented_rows.hpp"

#include <fmt/format.h>

#include "study/text/characters.hpp"

namespace kernelc::study {

CommentedRows::CommentedRows(const MatchedHeadings& matched, std::span<const Heading> headings,
                             const ColumnRules& rules)
    : may_exist_(rules.by && !headings.empty() && tidy_heading(headings[0].text) == "C" &&
                 !matched.findings.ignored.empty() && matched.findings.ignored[0] == "C") {}

bool CommentedRows::marks(std::string_view cell, const Cursor& cursor) {
  if (!may_exist_) return false;
  cell = trim(cell);
  const bool is_mark = cell == "C" || cell.starts_with("C ");
  count_ += std::int64_t{is_mark};
  if (!is_mark && !cell.empty() && cell != "." && cell != "0" && cell != "NA") other_ = cell;
  if (count_ > 0 && !other_.empty()) {
    cursor.fail(0,
                fmt::format("the column `C` holds both `C`, by which NONMEM leaves a row out, and {}; rename "
                            "the column if it holds data",
                            cite(other_)));
  }
  return is_mark;
}

}  // namespace kernelc::study
