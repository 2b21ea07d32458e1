#include "dsl/lexer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

#include "dsl/limits.hpp"
#include "dsl/words.hpp"

namespace kernelc::dsl {
namespace {

// Longer spellings come before their prefixes.
constexpr auto symbols = std::to_array<std::string_view>(
    {"..=", "..", "->", "**", "//", "<=", ">=", "==", "!=", "+=", "-=", "*=", "/=", "+", "-", "*", "/",
     "%",   "^",  "@",  "<",  ">",  "=",  "(",  ")",  "[",  "]",  "{",  "}",  ",",  ";", ":", "'"});

struct Lookalike {
  std::string_view typed;
  std::string_view meant;
};

constexpr auto lookalikes = std::to_array<Lookalike>({{"?", "if c then a else b"},
                                                      {"&&", "and"},
                                                      {"&", "and"},
                                                      {"||", "or"},
                                                      {"|", "or"},
                                                      {"!", "not"},
                                                      {"~", "not"},
                                                      {"−", "-"},
                                                      {"–", "-"},
                                                      {"×", "*"},
                                                      {"·", "*"},
                                                      {"÷", "/"},
                                                      {"’", "'"},
                                                      {"′", "'"},
                                                      {"²", "^2"},
                                                      {"³", "^3"},
                                                      {"≤", "<="},
                                                      {"≥", ">="},
                                                      {"≠", "!="},
                                                      {"“", "\""},
                                                      {"”", "\""}});

struct Character {
  char32_t code = 0;
  std::size_t bytes = 0;  ///< 0 where the text is not UTF-8
};

Character decode(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  const auto bytes = static_cast<std::size_t>(std::countl_one(lead));
  if (bytes == 0) return {lead, lead == 0 ? 0U : 1U};
  if (bytes == 1 || bytes > 4 || bytes > text.size()) return {};
  char32_t code = lead & (0x7FU >> bytes);
  for (const char byte : text.substr(1, bytes - 1)) {
    if (!is_continuation_byte(byte)) return {};
    code = (code << 6) | (static_cast<unsigned char>(byte) & 0x3FU);
  }
  constexpr std::array<char32_t, 5> least = {0, 0, 0x80, 0x800, 0x10000};
  if (code < least.at(bytes) || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF)) return {};
  return {code, bytes};
}

bool is_digit(char32_t c) { return c >= '0' && c <= '9'; }

// Outside ASCII, everything but Unicode's blocks of spaces, punctuation, superscripts and operators.
bool is_letter(char32_t c) {
  if (c < 0x80) return c == '_' || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
  const auto within = [c](char32_t first, char32_t last) { return c >= first && c <= last; };
  return c == U'µ' || !(c < 0xC0 || c == U'×' || c == U'÷' || within(0x2000, 0x207F) ||
                        within(0x2190, 0x2BFF) || within(0x3000, 0x303F) || within(0xFEFF, 0xFF20));
}

bool is_space(char32_t c) { return c == ' ' || c == '\t' || c == '\r' || c == '\f' || c == U'\u00A0'; }

class Lexer {
 public:
  Lexer(const Sources& sources, FileId file, Diagnostics& diagnostics)
      : text_(sources[file].text), file_(file), diagnostics_(diagnostics) {}

  Token next() {
    const bool is_first = position_ == 0;
    const bool starts_line = skip_blanks() || is_first;
    if (refusals_ == limits::errors) position_ = text_.size();
    start_ = position_;
    const Token::Kind kind = scan();
    const bool is_quoted = kind == Token::Kind::name && spelling().starts_with('`');
    return {kind, is_quoted ? spelling().substr(1, spelling().size() - 2) : spelling(), span(), starts_line};
  }

 private:
  [[nodiscard]] std::string_view rest() const { return text_.substr(position_); }
  [[nodiscard]] std::string_view spelling() const { return text_.substr(start_, position_ - start_); }
  [[nodiscard]] Character peek(std::size_t ahead = 0) const {
    return position_ + ahead < text_.size() ? decode(text_.substr(position_ + ahead)) : Character{};
  }
  [[nodiscard]] Span span() const {
    return {file_, static_cast<std::uint32_t>(start_), static_cast<std::uint32_t>(position_)};
  }

  Token::Kind refuse(std::string code, std::string message, std::string hint) {
    ++refusals_;
    diagnostics_.report({span(), std::move(code), std::move(message), std::move(hint)});
    return Token::Kind::invalid;
  }

  // Says whether a line ended.
  bool skip_blanks() {
    bool line_ended = false;
    while (true) {
      const Character next = peek();
      if (next.code == '#') {
        position_ = std::min(text_.size(), text_.find('\n', position_));
      } else if (next.code == '\n' || is_space(next.code)) {
        line_ended |= next.code == '\n';
        position_ += next.bytes;
      } else {
        return line_ended;
      }
    }
  }

  Token::Kind scan() {
    if (rest().empty()) return Token::Kind::end;
    const Character first = peek();
    if (first.bytes == 0) {
      position_ = text_.size();
      diagnostics_.report({{file_, span().begin, span().begin},
                           "encoding",
                           "this file is not UTF-8 text",
                           "save it as UTF-8"});
      return Token::Kind::invalid;
    }
    if (is_digit(first.code) || (first.code == '.' && is_digit(peek(1).code))) return scan_number();
    if (is_letter(first.code)) return scan_word();
    if (first.code == '`' && is_letter(peek(1).code)) return scan_quoted_name();
    if (first.code == '"') return scan_string();
    if (first.code == '.' && scan_count()) return Token::Kind::symbol;
    for (const std::string_view symbol : symbols) {
      if (symbol[0] != rest()[0] || !rest().starts_with(symbol)) continue;
      position_ += symbol.size();
      return Token::Kind::symbol;
    }
    return scan_stray(first);
  }

  void skip_name() {
    while (is_letter(peek().code) || is_digit(peek().code)) position_ += peek().bytes;
  }

  // word = letter {letter | digit} ['.amount' | '.concentration'] | 'initial.' letter {letter | digit}
  Token::Kind scan_word() {
    skip_name();
    const std::size_t dot = position_;
    if (peek().code == '.' && is_letter(peek(1).code)) {
      ++position_;
      skip_name();
      const std::string_view word = spelling();
      if (has_unit_suffix(word) || input_name(word) != word) return Token::Kind::name;
      position_ = dot;
    }
    return is_reserved(spelling()) ? Token::Kind::keyword : Token::Kind::name;
  }

  Token::Kind scan_quoted_name() {
    ++position_;
    skip_name();
    if (peek().code != '`')
      return refuse("syntax", "this quoted name does not end", "close it with a backtick");
    ++position_;
    return Token::Kind::name;
  }

  bool scan_count() {
    ++position_;
    skip_name();
    if (spelling() == ".count") return true;
    position_ = start_;
    return false;
  }

  void skip_digits() {
    while (is_digit(peek().code) || (peek().code == '_' && is_digit(peek(1).code))) ++position_;
  }

  // number = digits ['.' [digits]] ['e' ['+' | '-'] digits] ['i'] | '.' digits ...
  Token::Kind scan_number() {
    skip_digits();
    if (peek().code == '.' && peek(1).code != '.') {
      ++position_;
      skip_digits();
    }
    const std::size_t sign = peek(1).code == '+' || peek(1).code == '-' ? 1 : 0;
    if ((peek().code | 0x20) == 'e' && is_digit(peek(1 + sign).code)) {
      position_ += 1 + sign;
      skip_digits();
    }
    const std::string_view digits = spelling();
    skip_name();
    const std::string_view suffix = spelling().substr(digits.size());
    if (suffix.empty() || suffix == "i") return Token::Kind::number;
    if (suffix == "j") {
      return refuse("syntax", fmt::format("`{}` is not a number", spelling()),
                    fmt::format("an imaginary number is written `{}i`", digits));
    }
    return refuse(
        "syntax", fmt::format("`{}` is not a number", spelling()),
        fmt::format("a product is written `{} * {}`, and an exponent as in `1e-3`", digits, suffix));
  }

  Token::Kind scan_string() {
    position_ = std::min(text_.size(), text_.find_first_of("\"\r\n", position_ + 1));
    if (peek().code != '"') return refuse("syntax", "this string does not end", "close it with `\"`");
    ++position_;
    return Token::Kind::string;
  }

  Token::Kind scan_stray(Character character) {
    for (const auto& [typed, meant] : lookalikes) {
      if (!rest().starts_with(typed)) continue;
      position_ += typed.size();
      return refuse("syntax", fmt::format("`{}` is not an operator here", typed),
                    fmt::format("write `{}`", meant));
    }
    position_ += character.bytes;
    const bool visible = character.code > ' ' && character.code < 0x7F;
    return refuse(
        "syntax",
        visible ? fmt::format("unexpected `{}`", spelling())
                : fmt::format("unexpected character U+{:04X}", static_cast<unsigned>(character.code)),
        character.code == '.' ? "functions need no prefix: `sin(x)`; and operators work on whole arrays"
                              : "remove it; comments start with `#`");
  }

  std::string_view text_;
  FileId file_;
  Diagnostics& diagnostics_;
  std::size_t start_ = 0;
  std::size_t position_ = 0;
  std::size_t refusals_ = 0;
};

/// The first token past the limit, found without keeping any.
std::optional<Span> find_excess(const Sources& sources, FileId file) {
  if (sources[file].text.size() <= limits::tokens) return std::nullopt;
  Diagnostics ignored;
  Lexer lexer(sources, file, ignored);
  for (std::size_t count = 0;; ++count) {
    const Token token = lexer.next();
    if (token.kind == Token::Kind::end) return std::nullopt;
    if (count == limits::tokens) return token.span;
  }
}

}  // namespace

std::vector<Token> tokenize(const Sources& sources, FileId file, Diagnostics& diagnostics) {
  if (const std::optional<Span> excess = find_excess(sources, file)) {
    diagnostics.report({*excess, "limit",
                        fmt::format("this file has more than {} names, numbers and symbols", limits::tokens),
                        "pass large tables in as `array` inputs"});
    return {{Token::Kind::end, "", *excess, true}};
  }
  Lexer lexer(sources, file, diagnostics);
  std::vector<Token> tokens = {lexer.next()};
  while (tokens.back().kind != Token::Kind::end) tokens.push_back(lexer.next());
  return tokens;
}

}  // namespace kernelc::dsl
