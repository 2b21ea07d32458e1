#pragma once

#include <initializer_list>
#include <string>
#include <vector>

#include "dsl/ast.hpp"
#include "dsl/lexer.hpp"

namespace kernelc::dsl {

/// Thrown once a syntax error is reported, and caught where parsing can go on.
struct SyntaxError {};

/// The parser's place in the tokens, with the rules for line breaks and for recovery.
class TokenCursor {
 public:
  TokenCursor(std::vector<Token> tokens, Diagnostics& diagnostics)
      : tokens_(std::move(tokens)), diagnostics_(diagnostics) {}

  [[nodiscard]] const Token& peek() const { return tokens_[position_]; }
  /// Needs: not `at_end`.
  [[nodiscard]] const Token& peek_second() const { return tokens_[position_ + 1]; }
  [[nodiscard]] const Token& previous() const { return tokens_[position_ == 0 ? 0 : position_ - 1]; }
  [[nodiscard]] std::size_t position() const { return position_; }
  [[nodiscard]] bool at_end() const { return peek().kind == Token::Kind::end; }
  [[nodiscard]] bool in_brackets() const { return open_brackets_ > 0; }
  [[nodiscard]] bool at_any(std::initializer_list<std::string_view> spellings) const;
  /// Whether the next token is `spelling`, and no line break has ended the statement before it.
  [[nodiscard]] bool continues_with(std::string_view spelling) const;
  /// Whether the next token is this name, which has a meaning here without being reserved.
  [[nodiscard]] bool at_word(std::string_view word) const {
    return peek().kind == Token::Kind::name && peek().text == word;
  }
  [[nodiscard]] Span since(Span start) const { return start.to(previous().span); }

  ast::Name take();
  bool accept(std::string_view spelling);
  bool accept_word(std::string_view word);
  void expect(std::string_view spelling, std::string hint);
  ast::Name expect_name(std::string_view what);
  void expect_statement_end();

  /// Reads `item, item, ...` between the bracket at hand and its partner. A trailing comma is fine.
  template <class ReadItem>
  void bracketed(ReadItem read_item) {
    const ast::Name opening = take();
    const std::string_view closing = opening.text == "(" ? ")" : "]";
    ++open_brackets_;
    while (!peek().is(closing)) {
      read_item();
      if (!accept(",") && !peek().is(closing)) fail_unclosed(opening, closing);
    }
    --open_brackets_;
    take();
  }

  [[noreturn]] void fail(Diagnostic diagnostic);
  [[noreturn]] void fail_expected(std::string_view what, std::string hint);
  /// After an error, moves past the statement or item that began at position `start`.
  void recover(std::size_t start);

  /// Counts one level of nesting for as long as it lives.
  class Nested {
   public:
    explicit Nested(TokenCursor& cursor);
    ~Nested() { --cursor_.depth_; }
    Nested(const Nested&) = delete;
    Nested& operator=(const Nested&) = delete;

   private:
    TokenCursor& cursor_;
  };

 private:
  [[noreturn]] void fail_unclosed(ast::Name opening, std::string_view closing);
  [[nodiscard]] bool at_statement_start() const;
  [[nodiscard]] bool may_be_in_c_comment() const;

  std::vector<Token> tokens_;
  Diagnostics& diagnostics_;
  std::size_t position_ = 0;
  int open_brackets_ = 0;
  int depth_ = 0;
};

}  // namespace kernelc::dsl
