#include "study/tables/units.hpp"

#include <algorithm>
#include <set>

#include "study/tables/cells.hpp"
#include "study/text/characters.hpp"

namespace kernelc::study {
namespace {

bool is_unit_word(std::string_view word) {
  constexpr std::string_view with_prefix =
      "m g s A K mol Hz N Pa J W V F S T H L l M eV bar Ohm ohm \u03A9 \u2126 rad Da Gy Sv Bq U Wh Ah cal t";
  constexpr std::string_view prefixes = "f p n u \u00B5 \u03BC m c d h k M G";
  constexpr std::string_view others =
      "C degC degF \u00B0 \u00B0C \u00B0F \u00C5 % h hr min sec d wk yr deg ppm ppb atm rpm dB dBm psi IU au "
      "AU mmHg "
      "lb per second minute hour day week month year meter metre gram liter litre degree kelvin celsius "
      "percent "
      "unitless dimensionless";
  static const std::set<std::string, std::less<>> words = [&] {
    std::set<std::string, std::less<>> all;
    for (const std::string_view symbol : split(with_prefix, ' ')) {
      all.emplace(symbol);
      for (const std::string_view prefix : split(prefixes, ' '))
        all.insert(std::string(prefix).append(symbol));
    }
    for (const std::string_view other : split(others, ' ')) all.emplace(other);
    return all;
  }();
  const std::string_view singular =
      word.substr(0, word.size() - (word.size() > 2 && word.ends_with('s') ? 1 : 0));
  return words.contains(word) || words.contains(singular);
}

/// None if the text holds what no unit does, or starts with an amount as `5 kg` does.
std::vector<std::string> unit_words_of(std::string_view text) {
  const bool has_amount =
      text.find_first_of("0123456789+-.") == 0 && !text.starts_with("1/") && !text.starts_with("10^");
  if (has_amount || stands_for_missing(text) || text.ends_with('.')) return {};
  // `m2` has a power, but `A1` and `T0` are names.
  const auto is_numbered = [](unsigned char a, unsigned char b) {
    return std::isalpha(a) != 0 && std::isdigit(b) != 0 &&
           !((a == 'm' || a == 's') && (b == '2' || b == '3'));
  };
  if (std::ranges::adjacent_find(text, is_numbered) != text.end()) return {};
  std::string plain(text);
  for (const char* mark : {"\u00B7", "\u22C5", "\u207B", "\u00B9", "\u00B2", "\u00B3", "\u2212"})
    replace_all(plain, mark, " ");
  std::ranges::replace_if(
      plain, [](char c) { return std::string_view("0123456789/^*-.()").find(c) != std::string_view::npos; },
      ' ');
  return words_of(plain);
}

/// Where the brackets that end the text open.
std::size_t last_bracket(std::string_view text) {
  if (!text.ends_with(')') && !text.ends_with(']')) return std::string_view::npos;
  const char opener = text.back() == ')' ? '(' : '[';
  int depth = 0;
  for (std::size_t at = text.size(); at-- > 0;) {
    if (text[at] == text.back()) ++depth;
    if (text[at] == opener && --depth == 0) return at;
  }
  return std::string_view::npos;
}

/// An index is no unit, and neither is the `(5)` that an accountant writes for -5.
bool may_be_unit(std::string_view bracketed) {
  return bracketed.find_first_not_of("0123456789.,+ ") != std::string_view::npos &&
         !is_number_cell(bracketed);
}

}  // namespace

bool is_unit(std::string_view text) {
  const std::vector<std::string> words = unit_words_of(text);
  return !words.empty() && std::ranges::all_of(words, is_unit_word);
}

bool is_unit_cell(std::string_view cell) {
  if (last_bracket(cell) == 0) {
    const std::string_view inside = trim(cell.substr(1, cell.size() - 2));
    return may_be_unit(inside) && (inside == "-" || !stands_for_missing(inside));
  }
  return is_unit(cell) ||
         (cell.find('/') != std::string_view::npos && std::ranges::any_of(unit_words_of(cell), is_unit_word));
}

UnitHeading split_off_unit(std::string_view heading) {
  if (const std::size_t open = last_bracket(heading); open != std::string_view::npos && open > 0) {
    const std::string_view inside = trim(heading.substr(open + 1, heading.size() - open - 2));
    const std::string_view name = trim(heading.substr(0, open));
    if (may_be_unit(inside) && name.find('/') == std::string_view::npos) return {name, inside};
  }
  for (const std::string_view mark : {", ", "/"}) {
    const std::size_t at = heading.find(mark);
    if (at == std::string_view::npos) continue;
    const std::string_view unit = trim(heading.substr(at + mark.size()));
    if (is_unit(unit)) return {trim(heading.substr(0, at)), unit, mark == "/"};
  }
  return {heading, {}};
}

}  // namespace kernelc::study
