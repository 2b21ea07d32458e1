#include "study/tables/near_miss.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "study/tables/units.hpp"
#include "study/text/characters.hpp"
#include "support/nearest_name.hpp"

namespace kernelc::study {
namespace {

using Words = std::vector<std::string>;

std::string in_latin_letters(std::string_view heading) {
  static const std::vector<std::string_view> pairs = split(
      "α alpha β beta γ gamma δ delta Δ delta ε epsilon ζ zeta η eta θ theta κ kappa λ lambda μ mu µ mu ν nu "
      "ξ xi "
      "ρ rho σ sigma τ tau φ phi χ chi ψ psi ω omega Ω omega ₀ 0 ₁ 1 ₂ 2 ₃ 3",
      ' ');
  std::string latin(heading);
  for (std::size_t i = 0; i < pairs.size(); i += 2) replace_all(latin, pairs[i], pairs[i + 1]);
  return latin;
}

/// Split at whatever is no letter or digit, and within camelCase.
Words name_words_of(std::string_view text) {
  std::string spaced;
  unsigned char before = 0;
  for (const unsigned char c : text) {
    if (std::islower(before) != 0 && std::isupper(c) != 0) spaced += ' ';
    spaced += std::isalnum(c) != 0 || c >= 0x80 ? static_cast<char>(c) : ' ';
    before = c;
  }
  return words_of(spaced);
}

/// What is left of a name without its case and punctuation.
std::string key_of(std::span<const std::string> words) {
  std::string key;
  for (const std::string& word : words) key += word;
  for (char& c : key) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return key;
}

std::string_view without_last_digits(std::string_view key) {
  return key.substr(0, key.find_last_not_of("0123456789") + 1);
}

bool is_qualifier(const std::string& word) {
  return is_unit(word) || is_among(word, {"value", "val", "init", "initial", "start", "param", "parameter",
                                          "in", "1", "re", "im", "real", "imag", "log", "log10", "ln"});
}

/// Headings that tables have for their own sake, and that are nobody's typing errors.
bool is_ordinary(std::string_view key) {
  return is_among(
      key, {"id",  "no",  "name", "note",   "notes",   "comment", "label", "date",   "time",     "index",
            "row", "run", "seed", "sample", "subject", "group",   "site",  "status", "accepted", "rejected"});
}

/// `r0`, `r_x` for a vector; `x0` for a state.
bool is_variant(const InputInfo& input, std::string_view name, std::string_view key) {
  if (key == name) return true;
  if (is_ordinary(key)) return false;
  const std::string_view stem = key.substr(0, key.size() - 1);
  if (input.kind == InputInfo::Kind::initial_value && key.ends_with('0') && stem == name) return true;
  const bool is_vector = input.kind != InputInfo::Kind::array && !input.shape.empty();
  return is_vector && (without_last_digits(key) == name || (stem == name && key.back() >= 'x'));
}

/// The shorter a name, the likelier it is among a heading's words by chance, as in `n_obs` or `length m`.
bool is_among_words(std::string_view spelling, std::string_view name, const Words& words,
                    std::string_view heading) {
  const std::span all(words);
  for (std::size_t first = 0; first < words.size(); ++first) {
    for (std::size_t count = 1; first + count <= words.size(); ++count) {
      const std::string run = key_of(all.subspan(first, count));
      if (!name.starts_with(run)) break;
      if (run != name) continue;
      const bool is_last = first + count == words.size();
      if (first > 0 && is_last && count == 1 && is_unit(words[first])) continue;
      const bool is_as_spelt = words[first] == spelling;
      if (name.size() > 2 || (name.size() == 2 && is_as_spelt)) return true;
      if (is_as_spelt && is_last && heading.find('_') == std::string_view::npos) return true;
      if (std::ranges::all_of(all.first(first), is_qualifier) &&
          std::ranges::all_of(all.subspan(first + count), is_qualifier))
        return true;
    }
  }
  return false;
}

/// `cmax` is not `vmax` mistyped, nor `k21` `k12`.
bool is_mistyped(const std::string& name, const std::string& key) {
  if (std::min(name.size(), key.size()) < 3 || name[0] != key[0] || is_ordinary(key)) return false;
  const bool are_numbered = without_last_digits(name) != name && without_last_digits(key) != key;
  if (are_numbered && without_last_digits(name) == without_last_digits(key)) return false;
  return nearest_name(key, std::array{name}).has_value();
}

}  // namespace

std::vector<const InputInfo*> inputs_nearly_named(const Description& model, std::string_view heading) {
  constexpr std::size_t longest_heading = 200;
  if (heading.size() > longest_heading) return {};
  const UnitHeading parts = split_off_unit(heading);
  const std::string bare = in_latin_letters(parts.name);
  const Words words = name_words_of(bare);
  const std::string key = key_of(words);
  if (key.empty()) return {};
  // As in `Clearance (CL)` or `log(k)`.
  const std::string bracketed =
      is_unit(parts.unit) ? "" : key_of(name_words_of(in_latin_letters(parts.unit)));

  std::vector<const InputInfo*> inputs;
  for (const InputInfo& input : model.inputs) {
    const std::string spelling = in_latin_letters(input.alias.empty() ? input.name : input.alias);
    const std::string name = key_of(name_words_of(spelling));
    if (input.is_fitted() || name.empty()) continue;
    const bool has_o_for_zero =
        spelling.ends_with('0') && bare == spelling.substr(0, spelling.size() - 1) + 'O';
    if (has_o_for_zero || is_variant(input, name, key) || is_among_words(spelling, name, words, bare) ||
        is_mistyped(name, key) || bracketed == name)
      inputs.push_back(&input);
  }
  return inputs;
}

}  // namespace kernelc::study
