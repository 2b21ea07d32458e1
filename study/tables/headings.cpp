#include "study/tables/headings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "study/inputs/input_names.hpp"
#include "study/tables/near_miss.hpp"
#include "study/tables/units.hpp"
#include "study/text/characters.hpp"
#include "study/text/literal.hpp"

namespace kernelc::study {
namespace {

using Reason = Claim::Reason;

bool has_unit(Reason reason) {
  return reason == Reason::name_and_unit || reason == Reason::other_case_and_unit;
}

/// Drops the claims that a better one overlaps. A name in another case yields to any column under the right
/// one, since `R` beside `r[0]` is something else.
void keep_best_claims(std::vector<Claim>& claims) {
  std::map<const InputInfo*, Reason> best;
  std::map<std::tuple<const InputInfo*, std::vector<std::int64_t>, Part>, Reason> best_for_element;
  std::set<const InputInfo*> rightly_named;
  for (const auto& [column, input, element, reason] : claims) {
    for (Reason* known :
         {&best.try_emplace(input, reason).first->second,
          &best_for_element.try_emplace({input, element.indices, element.part}, reason).first->second})
      *known = std::min(*known, reason);
    if (reason == Reason::name || reason == Reason::name_and_unit) rightly_named.insert(input);
  }
  std::erase_if(claims, [&](const Claim& claim) {
    const auto& [column, input, element, reason] = claim;
    if (reason >= Reason::other_case && rightly_named.contains(input)) return true;
    if (element.indices.empty() && element.part == Part::whole) return best[input] < reason;
    const auto whole = best_for_element.find({input, {}, Part::whole});
    return best_for_element[{input, element.indices, element.part}] < reason ||
           (whole != best_for_element.end() && whole->second < reason);
  });
}

void refuse_two_meanings(std::span<const Claim> claims, std::span<const std::string> headings,
                         const Cursor& cursor) {
  const auto both = std::ranges::adjacent_find(claims, [](const Claim& a, const Claim& b) {
    return a.column == b.column && b.reason != Reason::rule;
  });
  if (both == claims.end()) return;
  cursor.fail(both->column,
              fmt::format("{} may mean `{}` or `{}`; write it as the model does",
                          cite(headings[both->column]), both[0].input->name, both[1].input->name));
}

/// `E` and `e` may well be different things, and so may kelvins and degrees.
void warn_of_liberties(std::span<const Claim> claims, std::span<const std::string> headings,
                       const Cursor& cursor, const Warn& warn) {
  std::set<const InputInfo*> told;
  for (const Claim& claim : claims) {
    if (claim.reason <= Reason::name || !told.insert(claim.input).second) continue;
    warn(fmt::format("{}: taking {} for `{}`{}", cursor.origin, cite(headings[claim.column]),
                     claim.input->name, has_unit(claim.reason) ? "; units are not converted" : ""));
  }
}

NearMiss near_miss_of(const InputInfo& input, const std::string& heading, const Cursor& cursor) {
  const bool takes_elements =
      input.kind != InputInfo::Kind::array && input.shape.size() > (input.has_rows() ? 1 : 0);
  const std::string& name = input.alias.empty() ? input.name : input.alias;
  return {&input,
          fmt::format("{}: the column {} nearly names `{}`, which gets no value; to read it, add "
                      "--column {}={}{}; if it is "
                      "something else, rename it or give `{}` a value",
                      cursor.origin, cite(heading), name,
                      takes_elements
                          ? for_shell(element_name(
                                name, input.has_rows() ? without_sample_axis(input.shape) : input.shape, 0))
                          : name,
                      for_shell(printable(heading)), takes_elements ? " and so on" : "", name)};
}

}  // namespace

std::string tidy_heading(std::string_view heading) {
  std::string spaced(heading);
  for (const char* space : {"\n", "\r", "\t", "\u00A0", "\u202F", "\u200B", "\uFEFF"})
    replace_all(spaced, space, " ");
  return fmt::to_string(fmt::join(words_of(spaced), " "));
}

HeadingMatcher::HeadingMatcher(const Description& model, const ColumnRules& rules, bool may_have_lengths)
    : model_(model), rules_(rules), may_have_lengths_(may_have_lengths) {
  for (const auto& [key, heading] : rules.headings) {
    const ElementName element = parse_element_name(key);
    heading_rules_.push_back({key,
                              tidy_heading(heading),
                              {0, &require_input(model, element.array, "--column"), element, Reason::rule}});
  }
  for (const auto& [key, levels] : rules.levels) level_keys_[&require_input(model, key, "--levels")] = key;
}

const std::vector<std::string>* HeadingMatcher::levels_of(const InputInfo& input) const {
  const auto key = level_keys_.find(&input);
  return key == level_keys_.end() ? nullptr : &rules_.levels.at(key->second);
}

std::vector<Claim> HeadingMatcher::claims_by_name(std::string_view heading) const {
  const UnitHeading parts = split_off_unit(heading);
  if (parts.is_quotient && model_.find_input(parts.unit) != nullptr) return {};
  const ElementName element = parse_element_name(parts.name);
  if (const InputInfo* input = model_.find_input(element.array)) {
    if (input->kind == InputInfo::Kind::length && !may_have_lengths_) return {};
    return {{0, input, element, parts.unit.empty() ? Reason::name : Reason::name_and_unit}};
  }
  std::vector<Claim> claims;
  if (element.array.empty() || is_result(model_, element.array)) return claims;
  for (const InputInfo& input : model_.inputs) {
    if (input.kind >= InputInfo::Kind::length) continue;
    // Any model may have a `t0` and a `t1`, and `T1 (K)` is no time.
    if (input.kind == InputInfo::Kind::solve_key && !parts.unit.empty()) continue;
    if (equal_ignoring_case(element.array, input.name) || equal_ignoring_case(element.array, input.alias))
      claims.push_back(
          {0, &input, element, parts.unit.empty() ? Reason::other_case : Reason::other_case_and_unit});
  }
  return claims;
}

bool HeadingMatcher::is_like_by(std::string_view heading) const {
  return rules_.by &&
         equal_ignoring_case(heading.substr(heading.find_first_of("@#") == 0 ? 1 : 0), *rules_.by);
}

std::optional<KnownHeading> HeadingMatcher::recognise(std::string_view heading) const {
  const std::string tidy = tidy_heading(heading);
  const auto known_as = [&](const InputInfo& input) {
    return KnownHeading{input.name, level_keys_.contains(&input)};
  };
  for (const Rule& rule : heading_rules_) {
    if (rule.heading == tidy || rule.heading == split_off_unit(tidy).name) return known_as(*rule.claim.input);
  }
  if (const std::vector<Claim> claims = claims_by_name(tidy); !claims.empty())
    return known_as(*claims[0].input);
  if (std::ranges::count(rules_.labels, tidy, tidy_heading) > 0 || is_like_by(tidy))
    return KnownHeading{tidy, true};
  return std::nullopt;
}

std::vector<Claim> HeadingMatcher::all_claims(std::span<const std::string> headings,
                                              ColumnFindings& findings) const {
  std::multimap<std::size_t, Claim> by_column;
  for (const Rule& rule : heading_rules_) {
    const bool is_exact = std::ranges::count(headings, rule.heading) > 0;
    for (std::size_t column = 0; column < headings.size(); ++column) {
      if (rule.heading != (is_exact ? headings[column] : split_off_unit(headings[column]).name)) continue;
      by_column.emplace(column, rule.claim);
      findings.headings_met.insert(rule.key);
    }
  }
  std::vector<Claim> claims;
  for (std::size_t column = 0; column < headings.size(); ++column) {
    if (by_column.contains(column)) continue;
    for (const Claim& claim : claims_by_name(headings[column])) by_column.emplace(column, claim);
  }
  for (const auto& [column, claim] : by_column) claims.emplace_back(claim).column = column;
  return claims;
}

MatchedHeadings HeadingMatcher::match(std::span<const Heading> headings, const Cursor& cursor,
                                      const Warn& warn) const {
  std::vector<std::string> texts;
  for (const Heading& heading : headings) texts.push_back(tidy_heading(heading.text));
  // A level of an index may also have been kept as a column.
  for (std::size_t column = 0; column < texts.size(); ++column) {
    if (headings[column].is_index && std::ranges::count(texts, texts[column]) > 1) texts[column].clear();
  }

  MatchedHeadings matched;
  matched.claims = all_claims(texts, matched.findings);
  keep_best_claims(matched.claims);
  refuse_two_meanings(matched.claims, texts, cursor);
  for (const Claim& claim : matched.claims) {
    if (level_keys_.contains(claim.input)) matched.findings.levels_met.insert(level_keys_.at(claim.input));
  }
  for (const std::string& label : rules_.labels) {
    auto found = std::ranges::find(texts, tidy_heading(label));
    const auto is_alike = [&](const std::string& text) { return is_like_by(text); };
    if (found == texts.end() && label == rules_.by && std::ranges::count_if(texts, is_alike) == 1) {
      found = std::ranges::find_if(texts, is_alike);
      warn(fmt::format("{}: taking {} for {}", cursor.origin, cite(*found), cite(label)));
    }
    if (found == texts.end() || found->empty()) continue;
    if (const auto again = std::find(found + 1, texts.end(), *found); again != texts.end())
      cursor.fail(again - texts.begin(),
                  fmt::format("two columns are headed {}, so --keep cannot tell which to copy", cite(label)));
    matched.labels.push_back({static_cast<std::size_t>(found - texts.begin()), label});
  }
  report_unread(headings, matched, cursor, warn);
  warn_of_liberties(matched.claims, texts, cursor, warn);
  for (const Claim& claim : matched.claims) {
    const InputInfo* named = claim.reason == Reason::rule ? model_.find_input(texts[claim.column]) : nullptr;
    if (named == nullptr || std::ranges::count(matched.claims, named, &Claim::input) > 0) continue;
    warn(fmt::format("{0}: by --column, `{1}` gives `{2}` and not `{1}`", cursor.origin, texts[claim.column],
                     claim.input->name));
  }
  return matched;
}

void HeadingMatcher::report_unread(std::span<const Heading> headings, MatchedHeadings& matched,
                                   const Cursor& cursor, const Warn& warn) const {
  std::vector<bool> gives_input(headings.size());
  for (const Claim& claim : matched.claims) gives_input[claim.column] = true;
  const std::map<std::size_t, std::string> labels(matched.labels.begin(), matched.labels.end());

  std::vector<std::string> ignored;
  std::set<std::string> seen;
  for (std::size_t column = 0; column < headings.size(); ++column) {
    if (gives_input[column]) continue;
    const std::string heading = tidy_heading(headings[column].text);
    matched.findings.other_headings.push_back(heading);
    const std::string name = parse_element_name(heading).array;
    if (!seen.insert(name).second) continue;
    if (!headings[column].is_index && !labels.contains(column)) ignored.push_back(name);
    if (is_result(model_, parse_element_name(split_off_unit(heading).name).array)) continue;
    for (const InputInfo* input : inputs_nearly_named(model_, name)) {
      if (input->kind < InputInfo::Kind::length)
        matched.findings.near_misses.push_back(near_miss_of(*input, heading, cursor));
    }
  }
  matched.findings.ignored = ignored;
  if (matched.claims.empty() && matched.labels.empty()) {
    if (!matched.findings.near_misses.empty()) throw Error(matched.findings.near_misses[0].message);
    refuse_table_of_no_input(model_, ignored, cursor.origin);
  }
  warn_of_ignored_names(model_, ignored, cursor.origin, warn);
}

}  // namespace kernelc::study
