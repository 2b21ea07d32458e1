#include "dsl/token_cursor.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "dsl/limits.hpp"

namespace kernelc::dsl {

bool TokenCursor::at_any(std::initializer_list<std::string_view> spellings) const {
  return std::ranges::any_of(spellings, [&](std::string_view spelling) { return peek().is(spelling); });
}

bool TokenCursor::continues_with(std::string_view spelling) const {
  return peek().is(spelling) && (open_brackets_ > 0 || !peek().starts_line);
}

ast::Name TokenCursor::take() {
  const Token& token = peek();
  if (!at_end()) ++position_;
  return {token.text, token.span};
}

bool TokenCursor::accept(std::string_view spelling) {
  if (!peek().is(spelling)) return false;
  take();
  return true;
}

bool TokenCursor::accept_word(std::string_view word) {
  if (!at_word(word)) return false;
  take();
  return true;
}

void TokenCursor::expect(std::string_view spelling, std::string hint) {
  if (!accept(spelling)) fail_expected(fmt::format("`{}`", spelling), std::move(hint));
}

ast::Name TokenCursor::expect_name(std::string_view what) {
  if (peek().kind == Token::Kind::name) return take();
  fail_expected(what,
                peek().kind == Token::Kind::keyword && !peek().starts_line
                    ? fmt::format("`{}` is a reserved word; choose another name, or put it between backticks",
                                  peek().text)
                    : "a name starts with a letter or `_`");
}

void TokenCursor::expect_statement_end() {
  if (accept(";") || at_end() || peek().is("}") || peek().starts_line) return;
  const auto unexpected = [&](std::string hint) {
    fail_expected("the end of the statement", std::move(hint));
  };
  if (peek().is("if")) unexpected("a conditional value is written `if c then a else b`");
  if (peek().is("when"))
    unexpected("a value is recorded on a line of its own, as in `output hits[10] = t when x < 0`");
  if (peek().is(",")) unexpected("declare one name at a time; statements on one line are separated by `;`");
  unexpected("is an operator missing? Statements on one line are separated by `;`");
}

// Whether this line has a `//` or a `/*` so far.
bool TokenCursor::may_be_in_c_comment() const {
  for (std::size_t i = position_ + 1; i-- > 0;) {
    const Token& token = tokens_[i];
    if (token.is("//") || (token.is("/") && tokens_[i + 1].text.starts_with('*'))) return true;
    if (token.starts_line && i < position_) break;
  }
  return false;
}

void TokenCursor::fail(Diagnostic diagnostic) {
  if (may_be_in_c_comment()) diagnostic.hint = "comments start with `#`";
  if (peek().kind != Token::Kind::invalid && !(at_end() && previous().kind == Token::Kind::invalid)) {
    diagnostics_.report(std::move(diagnostic));
  }
  throw SyntaxError{};
}

void TokenCursor::fail_expected(std::string_view what, std::string hint) {
  if ((peek().starts_line || at_end()) && position_ > 0) {
    const Span last = previous().span;
    fail({{last.file, last.end, last.end},
          "syntax",
          fmt::format("expected {} after `{}`", what, previous().text),
          std::move(hint)});
  }
  fail({peek().span, "syntax", fmt::format("expected {}, but found `{}`", what, peek().text),
        std::move(hint)});
}

void TokenCursor::fail_unclosed(ast::Name opening, std::string_view closing) {
  if (at_end() || at_statement_start() || at_any({"{", "}", ";"})) {
    fail({opening.span, "syntax", fmt::format("this `{}` is never closed", opening.text),
          fmt::format("add `{}`", closing)});
  }
  fail_expected(fmt::format("`,` or `{}`", closing),
                peek().is(":") ? "a slice is written `a..b`" : "is a comma or an operator missing?");
}

// Whether the next line cannot be part of an expression.
bool TokenCursor::at_statement_start() const {
  if (!peek().starts_line || at_end()) return false;
  if (at_any({"import", "const", "fn", "tableau", "model", "kernel", "param", "array", "state", "let", "var",
              "output", "solve", "when", "while", "return"})) {
    return true;
  }
  for (std::size_t i = position_; i == position_ || (i < tokens_.size() && !tokens_[i].starts_line); ++i) {
    if (tokens_[i].is("=") || tokens_[i].is("{")) return true;
  }
  return false;
}

void TokenCursor::recover(std::size_t start) {
  const std::size_t failed_at = position_;
  open_brackets_ = 0;
  int braces = 0;
  int brackets = 0;
  for (position_ = start; !at_end(); ++position_) {
    if (braces <= 0 && position_ > start) {
      const bool line_over = peek().starts_line && brackets <= 0 && !peek().is("else");
      const bool passed = position_ >= failed_at && (line_over || peek().is("}") || previous().is(";"));
      if (passed || at_statement_start()) return;
    }
    braces += static_cast<int>(peek().is("{")) - static_cast<int>(peek().is("}"));
    brackets += static_cast<int>(at_any({"(", "["})) - static_cast<int>(at_any({")", "]"}));
  }
}

TokenCursor::Nested::Nested(TokenCursor& cursor) : cursor_(cursor) {
  if (cursor_.depth_ == limits::nesting) {
    cursor_.fail({cursor_.peek().span, "limit",
                  fmt::format("this is nested more than {} deep", limits::nesting),
                  "name the inner parts with `let` or `fn`"});
  }
  ++cursor_.depth_;
}

}  // namespace kernelc::dsl
