#include "tests/fuzz/mutants.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <vector>

namespace kernelc::fuzz {
namespace {

const auto& any_of(const auto& choices, std::mt19937& random) { return choices[random() % choices.size()]; }

bool is_in_word(unsigned char c) { return std::isalnum(c) != 0 || c == '_'; }

/// Its names, numbers and keywords, outside comments.
std::vector<std::string_view> words_in(std::string_view source) {
  std::vector<std::string_view> words;
  for (std::size_t start = 0, end = 0; start < source.size(); start = std::max(end, start + 1)) {
    end = std::find_if_not(source.begin() + start, source.end(), is_in_word) - source.begin();
    if (end > start) words.push_back(source.substr(start, end - start));
    if (source[start] == '#') end = source.find('\n', start);
  }
  return words;
}

std::string_view line_around(std::string_view source, std::size_t place) {
  const std::size_t start = source.rfind('\n', place) + 1;
  return source.substr(start, source.find('\n', start) - start);
}

/// An expression around `word`, which may also use `other`.
std::string around(std::string_view word, std::string_view other, std::mt19937& random) {
  static constexpr auto forms = std::to_array<std::string_view>({
      "{1}",
      "0",
      "1",
      "2",
      "(-1)",
      "33",
      "65",
      "0.5",
      "1e308",
      "9223372036854775807",
      "(2^63)",
      "nan",
      "inf",
      "1i",
      "true",
      "t",
      "[]",
      "zeros(0)",
      "zeros(40)",
      "zeros(2, 0)",
      "[{0}]",
      "[{0}, {1}]",
      "[[{0}, 1], [2, {1}]]",
      "{0}[{1}]",
      "{0}[0..{1}]",
      "{0}[{1}, 0]",
      "({0} + {1})",
      "({0} / {1})",
      "({0} // {1})",
      "({0} % {1})",
      "({0} ^ {1})",
      "({0} @ {1})",
      "({0} < {1})",
      "(if {0} > {1} then {0} else {1})",
      "[{0} for i in 0..{1}]",
      "[{0} * i for i in 0..40]",
      "sum({0} for i in 0..{1})",
      "max({0}[i] for i in 0..3 if i > {1})",
      "int({0})",
      "floor({0})",
      "abs({0})",
      "sqrt({0})",
      "norm({0})",
      "len({0})",
      "size({0}, {1})",
      "max({0})",
      "min({0}, {1})",
      "sum({0})",
      "re({0})",
      "complex({0}, {1})",
      "transpose({0})",
      "linsolve({0}, {1})",
      "linspace({0}, {1}, 3)",
      "uniform({0}, {1})",
      "peak({0})",
      "peak_time({0})",
      "diff({0}, {1})",
      "interp({0}, {1}, {1})",
      "pchip({0}, {1}, {1})",
      "spline({0}, {1}, 3)",
      "{0} at {1}",
  });
  return fmt::format(fmt::runtime(any_of(forms, random)), word, other);
}

}  // namespace

std::string mutate_bytes(std::string bytes, std::mt19937& random) {
  constexpr std::array extremes = {"0",  "-1", "1e308", "9223372036854775807", "nan", "[]",
                                   "\"", "\n", "\xff"};
  const std::size_t place = random() % bytes.size();
  const std::size_t length = 1 + random() % 8;
  switch (random() % 5) {
    case 0: return bytes.substr(0, place);
    case 1: return bytes.erase(place, length);
    case 2: return bytes.insert(place, bytes.substr(random() % bytes.size(), length));
    case 3:
      return bytes.replace(std::min(bytes.find_first_of("0123456789", place), bytes.size()), 1,
                           any_of(extremes, random));
    default: return bytes.replace(place, 1, 1, static_cast<char>(bytes[place] ^ (1 << random() % 8)));
  }
}

std::string mutate_source(std::string source, std::mt19937& random) {
  const std::vector<std::string_view> words = words_in(source);
  if (words.empty()) return source;
  const auto place_of = [&](std::string_view part) -> std::size_t { return part.data() - source.data(); };
  const std::string_view word = any_of(words, random);
  const std::string_view other = any_of(words, random);
  const std::string_view line = line_around(source, place_of(word));
  switch (random() % 10) {
    case 0: return source.erase(place_of(line), line.size());
    case 1: return source.insert(place_of(line), fmt::format("{}\n", line_around(source, place_of(other))));
    default: return source.replace(place_of(word), word.size(), around(word, other, random));
  }
}

}  // namespace kernelc::fuzz
