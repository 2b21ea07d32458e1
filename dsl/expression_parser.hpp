#pragma once

#include <deque>
#include <span>
#include <vector>

#include "dsl/ast.hpp"
#include "dsl/token_cursor.hpp"

namespace kernelc::dsl {

/// Recursive descent over expressions, loosest binding first. Errors throw `SyntaxError`.
class ExpressionParser {
 public:
  struct Infix {
    std::string_view spelling;
    Operation operation;
  };

  ExpressionParser(TokenCursor& tokens, std::deque<ast::Expr>& storage, bool is_library)
      : tokens_(tokens), storage_(storage), is_library_(is_library) {}

  const ast::Expr* expression();
  /// `[a, b..c, ..]`
  std::vector<const ast::Expr*> subscripts();
  const ast::Expr* range();
  const ast::Expr* product();

  template <class Node>
  const ast::Expr* make(Span span, Node node) {
    return &storage_.emplace_back(ast::Expr{span, std::move(node)});
  }
  const ast::Expr* binary(Operation operation, ast::Name symbol, const ast::Expr* left,
                          const ast::Expr* right);

 private:
  using Rule = const ast::Expr* (ExpressionParser::*)();

  [[nodiscard]] const Infix* find_infix(std::span<const Infix> operators) const;
  const ast::Expr* left_to_right(std::span<const Infix> operators, Rule operand);
  const ast::Expr* conditional();
  const ast::Expr* disjunction();
  const ast::Expr* conjunction();
  const ast::Expr* negation();
  const ast::Expr* comparison();
  const ast::Expr* sum();
  const ast::Expr* unary();
  const ast::Expr* power();
  const ast::Expr* indexed();
  const ast::Expr* slope_of(const ast::Expr* value);
  const ast::Expr* primary();
  const ast::Expr* parenthesised();
  const ast::Expr* list();
  const ast::Expr* generator(const ast::Expr* term, bool bracketed);

  TokenCursor& tokens_;
  std::deque<ast::Expr>& storage_;
  bool is_library_;
};

}  // namespace kernelc::dsl
