#include "compiler/print/statement_loops.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <optional>

namespace kernelc::print {
namespace {

/// A statement as its numbers, and the text before, between and after them.
struct SplitStatement {
  std::vector<std::string_view> texts;
  std::vector<std::string_view> numbers;
};

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_in_word(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

std::size_t end_of_number(std::string_view text, std::size_t at) {
  const auto is_sign_of_exponent = [&] {
    return (text[at] == '-' || text[at] == '+') && text[at - 1] == 'e';
  };
  while (at < text.size() && (is_in_word(text[at]) || text[at] == '.' || is_sign_of_exponent())) ++at;
  return at;
}

SplitStatement split_at_numbers(std::string_view text) {
  SplitStatement split;
  std::size_t taken = 0;
  for (std::size_t at = 1; at < text.size(); ++at) {
    if (!is_digit(text[at]) || is_in_word(text[at - 1])) continue;
    const std::string_view number = text.substr(at, end_of_number(text, at) - at);
    // Any other int may be the argument of a template.
    if (text[at - 1] == '[' || number.find('.') != std::string_view::npos) {
      split.texts.push_back(text.substr(taken, at - taken));
      split.numbers.push_back(number);
      taken = at + number.size();
    }
    at += number.size();
  }
  split.texts.push_back(text.substr(taken));
  return split;
}

/// So many iterations of `period` statements.
struct Repetition {
  std::size_t period = 1;
  std::size_t count = 1;
};

Repetition longest_repetition(std::span<const SplitStatement> statements) {
  constexpr std::size_t longest_period = 12;
  constexpr std::size_t fewest_iterations = 4;
  constexpr std::size_t fewest_statements = 12;
  Repetition best;
  for (std::size_t period = 1; period <= longest_period; ++period) {
    std::size_t end = period;
    while (end < statements.size() && statements[end].texts == statements[end - period].texts) ++end;
    const std::size_t count = end / period;
    if (count >= fewest_iterations &&
        count * period >= std::max(fewest_statements, best.count * best.period + 1))
      best = {period, count};
  }
  return best;
}

/// Of subscripts that rise or fall evenly.
std::optional<std::int64_t> stride_of(std::span<const std::string_view> numbers) {
  std::vector<std::int64_t> subscripts;
  for (const std::string_view number : numbers) {
    if (number.find('.') != std::string_view::npos) return std::nullopt;
    std::from_chars(number.data(), number.data() + number.size(), subscripts.emplace_back());
  }
  const std::int64_t stride = subscripts[1] - subscripts[0];
  const auto differs = [&](std::int64_t a, std::int64_t b) { return b - a != stride; };
  return std::ranges::adjacent_find(subscripts, differs) == subscripts.end() ? std::optional(stride)
                                                                             : std::nullopt;
}

std::string loop_over(std::span<const SplitStatement> statements, Repetition repetition) {
  std::string tables;
  std::string body;
  for (std::size_t i = 0; i < repetition.period; ++i) {
    for (std::size_t hole = 0; hole < statements[i].numbers.size(); ++hole) {
      std::vector<std::string_view> numbers;
      for (std::size_t k = 0; k < repetition.count; ++k)
        numbers.push_back(statements[k * repetition.period + i].numbers[hole]);
      body += statements[i].texts[hole];
      if (std::ranges::count(numbers, numbers[0]) == std::ssize(numbers)) {
        body += numbers[0];
        continue;
      }
      if (const std::optional<std::int64_t> stride = stride_of(numbers)) {
        body += fmt::format("({} + each * {})", numbers[0], *stride);
        continue;
      }
      tables += fmt::format("static constexpr decltype({}) numbers{}_{}[] = {{{}}};\n", numbers[0], i, hole,
                            fmt::join(numbers, ","));
      body += fmt::format("numbers{}_{}[each]", i, hole);
    }
    body += statements[i].texts.back();
  }
  return fmt::format("for (i64 each = 0; each < {}; ++each) {{\n{}{}}}\n", repetition.count, tables, body);
}

}  // namespace

std::vector<std::string> with_loops(std::span<const std::string> statements) {
  std::vector<SplitStatement> split;
  for (const std::string& statement : statements) split.push_back(split_at_numbers(statement));
  std::vector<std::string> shorter;
  for (std::size_t first = 0; first < statements.size();) {
    const std::span rest = std::span(split).subspan(first);
    const Repetition repetition = longest_repetition(rest);
    shorter.push_back(repetition.count > 1 ? loop_over(rest, repetition) : statements[first]);
    first += repetition.count * repetition.period;
  }
  return shorter;
}

}  // namespace kernelc::print
