#pragma once

#include <map>
#include <optional>
#include <span>

#include "study/inputs/table.hpp"
#include "study/tables/cursor.hpp"
#include "study/text/element_name.hpp"

namespace kernelc::study {

struct Heading {
  std::string text;
  bool is_index = false;
};

/// A column, and what its heading says that it gives.
struct Claim {
  /// A column is passed over for one that has a better reason to give the same.
  enum class Reason { rule, name, name_and_unit, other_case, other_case_and_unit };

  std::size_t column = 0;
  const InputInfo* input = nullptr;
  ElementName element;
  Reason reason = Reason::name;
};

struct MatchedHeadings {
  std::vector<Claim> claims;
  std::vector<std::pair<std::size_t, std::string>> labels;  ///< columns and names, in the order of the rules
  ColumnFindings findings;
};

/// What a heading is known as, which is enough to tell a header from a title.
struct KnownHeading {
  std::string name;
  bool holds_text = false;
};

/// Decides which inputs the headings of a table, or the names of an archive's arrays, stand for.
class HeadingMatcher {
 public:
  /// Throws `Error` for a rule that names no input. The model and the rules must outlive it. A table's
  /// lengths come from its rows, so only an archive of arrays `may_have_lengths`.
  HeadingMatcher(const Description& model, const ColumnRules& rules, bool may_have_lengths = false);

  [[nodiscard]] std::optional<KnownHeading> recognise(std::string_view heading) const;
  /// Warns of each heading that it ignores or takes liberties with. Throws `Error` if one is ambiguous, or
  /// none gives an input or a label.
  [[nodiscard]] MatchedHeadings match(std::span<const Heading> headings, const Cursor& cursor,
                                      const Warn& warn) const;
  /// Null unless `--levels` names the input.
  [[nodiscard]] const std::vector<std::string>* levels_of(const InputInfo& input) const;

 private:
  struct Rule {
    std::string key;
    std::string heading;
    Claim claim;
  };

  /// More than one where the heading's letter case leaves a choice.
  [[nodiscard]] std::vector<Claim> claims_by_name(std::string_view heading) const;
  /// Whether it names the column of `--by` in any letter case, perhaps after a `#` or `@` that NONMEM passes
  /// over.
  [[nodiscard]] bool is_like_by(std::string_view heading) const;
  [[nodiscard]] std::vector<Claim> all_claims(std::span<const std::string> headings,
                                              ColumnFindings& findings) const;
  void report_unread(std::span<const Heading> headings, MatchedHeadings& matched, const Cursor& cursor,
                     const Warn& warn) const;

  const Description& model_;
  const ColumnRules& rules_;
  bool may_have_lengths_;
  std::vector<Rule> heading_rules_;
  std::map<const InputInfo*, std::string> level_keys_;
};

/// With each run of white space, such as the line break of a wrapped heading, as one space.
[[nodiscard]] std::string tidy_heading(std::string_view heading);

}  // namespace kernelc::study
