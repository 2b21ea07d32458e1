#include "study/inputs/table.hpp"

#include <fmt/format.h>

#include "study/text/wording.hpp"
#include "support/error.hpp"
#include "support/nearest_name.hpp"

namespace kernelc::study {

std::string Table::place_of(std::int64_t row) const {
  if (lines.empty()) return fmt::format("row {}", row);
  const auto [first, line] =
      std::ranges::upper_bound(lines, row, {}, &decltype(lines)::value_type::first)[-1];
  return fmt::format("line {}", line + row - first);
}

void ColumnFindings::add(const ColumnFindings& more) {
  near_misses.insert(near_misses.end(), more.near_misses.begin(), more.near_misses.end());
  headings_met.insert(more.headings_met.begin(), more.headings_met.end());
  levels_met.insert(more.levels_met.begin(), more.levels_met.end());
  other_headings.insert(other_headings.end(), more.other_headings.begin(), more.other_headings.end());
}

void ColumnFindings::check(const ColumnRules& rules, const std::set<const InputInfo*>& given) const {
  for (const auto& [name, heading] : rules.headings) {
    if (headings_met.contains(name)) continue;
    const std::optional<std::string> nearest = nearest_name(heading, other_headings);
    throw Error(fmt::format("--column {}: no table has a column {}{}", name, cite(heading),
                            nearest ? fmt::format("; did you mean {}?", cite(*nearest)) : ""));
  }
  for (const NearMiss& miss : near_misses) {
    if (!given.contains(miss.input)) throw Error(miss.message);
  }
  for (const auto& [name, levels] : rules.levels) {
    if (!levels_met.contains(name))
      throw Error(fmt::format("--levels {0}: no table has a column that gives `{0}`", name));
  }
}

}  // namespace kernelc::study
