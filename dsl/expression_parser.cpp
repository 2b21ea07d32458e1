#include "dsl/expression_parser.hpp"

#include <array>
#include <ranges>

namespace kernelc::dsl {

const ast::Expr* ExpressionParser::binary(Operation operation, ast::Name symbol, const ast::Expr* left,
                                          const ast::Expr* right) {
  return make(left->span.to(right->span),
              ast::Operator{operation, symbol, {left, right}, tokens_.in_brackets()});
}

const ExpressionParser::Infix* ExpressionParser::find_infix(std::span<const Infix> operators) const {
  for (const Infix& infix : operators) {
    if (tokens_.continues_with(infix.spelling)) return &infix;
  }
  return nullptr;
}

const ast::Expr* ExpressionParser::left_to_right(std::span<const Infix> operators, Rule operand) {
  const ast::Expr* left = (this->*operand)();
  while (const Infix* infix = find_infix(operators)) {
    const ast::Name symbol = tokens_.take();
    const ast::Expr* right = (this->*operand)();
    left = symbol.text == "@" ? make(left->span.to(right->span), ast::MatrixProduct{left, right})
                              : binary(infix->operation, symbol, left, right);
  }
  return left;
}

// expression = disjunction
const ast::Expr* ExpressionParser::expression() {
  const TokenCursor::Nested nested(tokens_);
  return disjunction();
}

// conditional = 'if' expression 'then' expression 'else' expression
const ast::Expr* ExpressionParser::conditional() {
  constexpr const char* form = "a conditional value is written `if c then a else b`";
  const ast::Name keyword = tokens_.take();
  const ast::Expr* condition = expression();
  tokens_.expect("then", tokens_.peek().is("=") ? "equality is written `==`" : form);
  const ast::Expr* chosen = expression();
  tokens_.expect("else", form);
  const ast::Expr* otherwise = expression();
  return make(tokens_.since(keyword.span),
              ast::Operator{Operation::choose, keyword, {condition, chosen, otherwise}});
}

// disjunction = conjunction {'or' conjunction}
const ast::Expr* ExpressionParser::disjunction() {
  static constexpr auto operators = std::to_array<Infix>({{"or", Operation::logical_or}});
  return left_to_right(operators, &ExpressionParser::conjunction);
}

// conjunction = negation {'and' negation}
const ast::Expr* ExpressionParser::conjunction() {
  static constexpr auto operators = std::to_array<Infix>({{"and", Operation::logical_and}});
  return left_to_right(operators, &ExpressionParser::negation);
}

// negation = 'not' negation | comparison
const ast::Expr* ExpressionParser::negation() {
  if (!tokens_.peek().is("not")) return comparison();
  const TokenCursor::Nested nested(tokens_);
  const ast::Name keyword = tokens_.take();
  const ast::Expr* operand = negation();
  return make(tokens_.since(keyword.span), ast::Operator{Operation::logical_not, keyword, {operand}});
}

// comparison = range {('<' | '<=' | '>' | '>=' | '==' | '!=') range}
const ast::Expr* ExpressionParser::comparison() {
  static constexpr auto operators = std::to_array<Infix>({{"<", Operation::less},
                                                          {"<=", Operation::less_equal},
                                                          {">", Operation::greater},
                                                          {">=", Operation::greater_equal},
                                                          {"==", Operation::equal},
                                                          {"!=", Operation::not_equal}});
  const ast::Expr* first = range();
  ast::Comparisons chain;
  while (const Infix* infix = find_infix(operators)) {
    const ast::Expr* left = chain.links.empty() ? first : chain.links.back().operands[1];
    chain.links.push_back({infix->operation, tokens_.take(), {left, range()}});
  }
  return chain.links.empty() ? first : make(tokens_.since(first->span), std::move(chain));
}

// range = sum | [sum] ('..' | '..=') [sum]
const ast::Expr* ExpressionParser::range() {
  const Span start = tokens_.peek().span;
  const ast::Expr* first = tokens_.at_any({"..", "..="}) ? nullptr : sum();
  if (first != nullptr && !tokens_.continues_with("..") && !tokens_.continues_with("..=")) return first;
  const bool includes_last = tokens_.take().text == "..=";
  const ast::Expr* last = !includes_last && tokens_.at_any({",", "]"}) ? nullptr : sum();
  return make(tokens_.since(start), ast::Range{first, last, includes_last});
}

// sum = product {('+' | '-') product}
const ast::Expr* ExpressionParser::sum() {
  static constexpr auto operators = std::to_array<Infix>({{"+", Operation::add}, {"-", Operation::subtract}});
  return left_to_right(operators, &ExpressionParser::product);
}

// product = unary {('*' | '/' | '//' | '%' | '@') unary}
const ast::Expr* ExpressionParser::product() {
  static constexpr auto operators = std::to_array<Infix>({{"*", Operation::multiply},
                                                          {"/", Operation::divide},
                                                          {"//", Operation::floor_divide},
                                                          {"%", Operation::modulo},
                                                          {"@", Operation::multiply}});
  return left_to_right(operators, &ExpressionParser::unary);
}

// unary = ('-' | '+') unary | power
const ast::Expr* ExpressionParser::unary() {
  if (!tokens_.at_any({"-", "+"})) return power();
  const TokenCursor::Nested nested(tokens_);
  const ast::Name symbol = tokens_.take();
  const ast::Expr* operand = unary();
  return symbol.text == "+"
             ? operand
             : make(tokens_.since(symbol.span), ast::Operator{Operation::negate, symbol, {operand}});
}

// power = indexed [('^' | '**') unary]
const ast::Expr* ExpressionParser::power() {
  const ast::Expr* base = indexed();
  if (!tokens_.continues_with("^") && !tokens_.continues_with("**")) return base;
  const TokenCursor::Nested nested(tokens_);
  const ast::Name symbol = tokens_.take();
  return binary(Operation::power, symbol, base, unary());
}

// indexed = primary {subscripts | "'"}
const ast::Expr* ExpressionParser::indexed() {
  const ast::Expr* value = primary();
  while (tokens_.continues_with("[") || tokens_.continues_with("'")) {
    if (tokens_.peek().is("'")) {
      value = slope_of(value);
      continue;
    }
    ast::Index index{value, subscripts()};
    value = make(tokens_.since(value->span), std::move(index));
  }
  return value;
}

// Takes the mark, and moves it in front of any subscripts.
const ast::Expr* ExpressionParser::slope_of(const ast::Expr* value) {
  std::vector<const ast::Index*> indices;
  const ast::Expr* base = value;
  while (const auto* index = std::get_if<ast::Index>(&base->node)) {
    indices.push_back(index);
    base = index->array;
  }
  const auto* state = std::get_if<ast::Name>(&base->node);
  if (state == nullptr) {
    tokens_.fail({tokens_.peek().span, "syntax", "only the name of a state takes a `'`",
                  std::holds_alternative<ast::Slope>(base->node)
                      ? "for a second derivative, add a state `v` with `x' = v`, and write `v'`"
                      : "write the derivative out, as in `x' * y + x * y'`"});
  }
  const Span span = value->span.to(tokens_.take().span);
  value = make(span, ast::Slope{*state});
  for (const ast::Index* index : std::views::reverse(indices))
    value = make(span, ast::Index{value, index->subscripts});
  return value;
}

// subscripts = '[' expression {',' expression} ']'
std::vector<const ast::Expr*> ExpressionParser::subscripts() {
  const Span start = tokens_.peek().span;
  std::vector<const ast::Expr*> items;
  tokens_.bracketed([&] {
    if (tokens_.peek().is(":")) tokens_.fail_expected("an index", "a whole axis is written `..`");
    items.push_back(expression());
  });
  if (items.empty())
    tokens_.fail({tokens_.since(start), "syntax", "these brackets are empty", "as in `x[3]`"});
  return items;
}

// primary = number | 'true' | 'false' | name ['.count'] | name '(' arguments ')' | parenthesised | list |
// conditional
const ast::Expr* ExpressionParser::primary() {
  if (tokens_.peek().kind == Token::Kind::number || tokens_.at_any({"true", "false"}) ||
      (is_library_ && tokens_.peek().kind == Token::Kind::string)) {
    const ast::Name token = tokens_.take();
    return make(token.span, ast::Literal{token.text});
  }
  if (tokens_.peek().is("(")) return parenthesised();
  if (tokens_.peek().is("[")) return list();
  if (tokens_.peek().is("if")) return conditional();
  if (tokens_.peek().kind == Token::Kind::string)
    tokens_.fail_expected("a value", "only a path takes quotes, so leave them out");
  if (tokens_.peek().kind != Token::Kind::name) {
    tokens_.fail_expected("a value", "a number, a name or a bracket goes here");
  }
  const ast::Name name = tokens_.take();
  if (tokens_.continues_with(".count")) return make(name.span.to(tokens_.take().span), ast::Count{name});
  if (!tokens_.continues_with("(")) return make(name.span, name);
  ast::Call call{name, {}};
  tokens_.bracketed([&] { call.arguments.push_back(generator(expression(), false)); });
  return make(tokens_.since(name.span), std::move(call));
}

// parenthesised = '(' expression ')'
const ast::Expr* ExpressionParser::parenthesised() {
  const Span start = tokens_.peek().span;
  std::vector<const ast::Expr*> items;
  tokens_.bracketed([&] { items.push_back(expression()); });
  if (items.size() != 1) {
    tokens_.fail(
        {tokens_.since(start), "syntax", "parentheses hold one value", "an array is written `[a, b]`"});
  }
  return make(tokens_.since(start), items[0]->node);
}

// list = '[' {expression ','} ']' | '[' generator ']'
const ast::Expr* ExpressionParser::list() {
  const Span start = tokens_.peek().span;
  ast::List items;
  bool generated = false;
  tokens_.bracketed([&] {
    if (generated) tokens_.fail_expected("`]`", "a `for` makes the whole array");
    const ast::Expr* item = expression();
    generated = items.items.empty() && tokens_.peek().is("for");
    items.items.push_back(generated ? generator(item, true) : item);
  });
  return generated ? make(tokens_.since(start), items.items[0]->node)
                   : make(tokens_.since(start), std::move(items));
}

// generator = expression {'for' name 'in' range ['if' disjunction]}
const ast::Expr* ExpressionParser::generator(const ast::Expr* term, bool bracketed) {
  ast::Generator result{term, {}, bracketed};
  while (tokens_.accept("for")) {
    const ast::Name variable = tokens_.expect_name("the loop's variable");
    tokens_.expect("in", "as in `for i in 0..n`");
    const ast::Expr* bounds = range();
    result.clauses.push_back({variable, bounds, tokens_.accept("if") ? disjunction() : nullptr});
  }
  return result.clauses.empty() ? term : make(tokens_.since(term->span), std::move(result));
}

}  // namespace kernelc::dsl
