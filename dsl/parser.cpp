#include "dsl/parser.hpp"

#include <fmt/format.h>

#include <array>
#include <set>

#include "dsl/expression_parser.hpp"

namespace kernelc::dsl {
namespace {

class Parser {
 public:
  Parser(const Sources& sources, ast::File& file, Diagnostics& diagnostics)
      : file_(file),
        tokens_(tokenize(sources, file.id, diagnostics), diagnostics),
        values_(tokens_, file.expressions, sources[file.id].is_library) {}

  // file = {item}
  void run() {
    while (!tokens_.at_end()) {
      if (tokens_.accept(";")) continue;
      recovering([&] { file_.items.push_back(item()); },
                 [&] { file_.items.emplace_back(ast::Broken{declaring_}); });
    }
  }

 private:
  template <class Read, class OnError>
  void recovering(Read read, OnError on_error) {
    const std::size_t start = tokens_.position();
    declaring_.reset();
    try {
      read();
    } catch (const SyntaxError&) {
      on_error();
      tokens_.recover(start);
    }
  }

  template <class Node>
  Node ended(Node node) {
    tokens_.expect_statement_end();
    return node;
  }

  // item = 'import' string | 'const' ... | function | 'tableau' name settings | ('model' | 'kernel') name
  // block
  ast::Item item() {
    if (tokens_.accept("import")) {
      if (tokens_.peek().kind != Token::Kind::string)
        tokens_.fail_expected("a path", "as in `import \"other.dsl\"`");
      const ast::Name path = tokens_.take();
      return ended(ast::Import{path.text.substr(1, path.text.size() - 2), path.span, std::nullopt});
    }
    if (tokens_.peek().is("const")) return ended(declaration());
    if (tokens_.accept("fn")) return function();
    if (tokens_.accept("tableau")) return ast::Tableau{declared_name("the tableau's name"), settings()};
    if (tokens_.accept("model")) return ast::Model{declared_name("the model's name"), block()};
    if (tokens_.accept("kernel")) return ast::Kernel{declared_name("the kernel's name"), block()};
    tokens_.fail({tokens_.peek().span, "syntax",
                  fmt::format("`{}` cannot start an item of a file", tokens_.peek().text),
                  "a file holds `import`, `const`, `fn`, `tableau`, `model` and `kernel` items"});
  }

  ast::Name declared_name(std::string_view what) {
    declaring_ = tokens_.expect_name(what);
    return *declaring_;
  }

  // function = name '(' {binding ','} ')' ('=' expression | block)
  ast::Function function() {
    ast::Function result{declared_name("the function's name"), {}, {}};
    if (!tokens_.peek().is("(")) tokens_.fail_expected("`(`", "as in `fn square(x) = x * x`");
    tokens_.bracketed(
        [&] { result.parameters.push_back(binding(tokens_.expect_name("a parameter's name"))); });
    if (tokens_.accept("=")) {
      const ast::Expr* value = ended(values_.expression());
      result.body.push_back({value->span, ast::Return{value}});
    } else {
      result.body = block();
    }
    return result;
  }

  // binding = name [subscripts] [':' name]
  ast::Binding binding(ast::Name name) {
    ast::Binding result{name, {}, std::nullopt};
    if (tokens_.continues_with("[")) result.shape = values_.subscripts();
    if (tokens_.accept(":")) result.type = tokens_.expect_name("a type");
    return result;
  }

  // declaration = ('const' | 'let' | 'var' | 'param' | 'array' | 'state' | 'output') binding ['=' expression
  // ['at' expression | 'when' trigger]]
  ast::Declaration declaration() {
    const bool needs_value = tokens_.at_any({"const", "let", "output"});
    ast::Declaration result{tokens_.take(), binding(declared_name("a name")), nullptr};
    if (needs_value || tokens_.peek().is("=") || tokens_.continues_with("(")) {
      tokens_.expect("=", fmt::format("as in `{} name = value`", result.keyword.text));
      result.value = values_.expression();
    }
    if (tokens_.continues_with("at")) {
      if (result.keyword.text != "output") {
        tokens_.fail({tokens_.peek().span, "misplaced", "only an `output` is taken `at` given times",
                      "write `output name = value at times`; later outputs may use the name"});
      }
      tokens_.take();
      result.times = values_.expression();
    } else if (result.keyword.text == "output" && tokens_.continues_with("when")) {
      tokens_.take();
      // An `if` that starts the next line is a statement.
      result.trigger = {values_.expression(), tokens_.continues_with("if") ? guard() : nullptr};
    }
    return result;
  }

  // trigger = expression [guard]
  // guard = 'if' expression
  const ast::Expr* guard() { return tokens_.accept("if") ? values_.expression() : nullptr; }

  // Reads '{' {entry} '}'.
  template <class Read, class OnError>
  void braced(Read read, OnError on_error) {
    const TokenCursor::Nested nested(tokens_);
    const Span opening = tokens_.peek().span;
    const std::optional<ast::Name> owner = declaring_;
    tokens_.expect("{", tokens_.peek().is("=") ? "equality is written `==`" : "a block is written `{ ... }`");
    while (!tokens_.accept("}")) {
      if (tokens_.at_end()) {
        declaring_ = owner;
        tokens_.fail({opening, "syntax", "this `{` is not closed", "add `}`"});
      }
      if (!tokens_.accept(";")) recovering(read, on_error);
    }
  }

  // settings = '{' {name '=' expression} '}'
  std::vector<ast::Setting> settings() {
    std::vector<ast::Setting> result;
    braced(
        [&] {
          const ast::Name key = declared_name("a key");
          tokens_.expect("=", "as in `key = value`");
          const ast::Expr* value = values_.expression();
          if (!tokens_.accept(",")) tokens_.expect_statement_end();
          result.push_back({key, value});
        },
        [&] { result.push_back({declaring_.value_or(ast::Name{}), nullptr}); });
    return result;
  }

  // block = '{' {statement} '}'
  ast::Block block() {
    ast::Block result;
    braced([&] { result.push_back(statement()); },
           [&] { result.push_back({tokens_.previous().span, ast::Broken{declaring_}}); });
    return result;
  }

  // statement = declaration | noise | reaction | constraint | assignment | if | for | 'while' expression
  // block
  //           | 'break' | 'continue' | 'return' expression | 'solve' settings | 'when' when
  //           | 'at' at | 'stop' | 'fail'
  ast::Stmt statement() {
    const Span keyword = tokens_.peek().span;
    if (tokens_.at_any({"const", "let", "var", "param", "array", "state", "output"}))
      return {keyword, ended(declaration())};
    if (at_noise()) return {keyword, ended(noise())};
    if (at_reaction()) return reaction();
    if (at_fail()) return {tokens_.take().span, ended(ast::Stop{.fails = true})};
    if (tokens_.peek().kind == Token::Kind::name) return assignment();
    if (tokens_.peek().kind == Token::Kind::number && tokens_.peek_second().is("=")) return constraint();
    if (tokens_.accept("if")) return {keyword, if_statement()};
    if (tokens_.accept("for")) return {keyword, for_statement()};
    if (tokens_.accept("while")) return {keyword, ast::While{values_.expression(), block()}};
    if (tokens_.at_any({"break", "continue"}))
      return {keyword, ended(ast::Jump{tokens_.take().text == "break"})};
    if (tokens_.accept("return")) return {keyword, ended(ast::Return{values_.expression()})};
    if (tokens_.accept("solve")) return {keyword, ast::Solve{settings()}};
    if (tokens_.accept("when")) return {keyword, when_statement()};
    if (tokens_.accept("at")) return {keyword, at_statement()};
    if (tokens_.accept("stop")) return {keyword, ended(ast::Stop{})};
    if (tokens_.at_any({"import", "fn", "tableau", "model", "kernel"})) {
      const std::string_view item = tokens_.take().text;
      if (tokens_.peek().kind == Token::Kind::name) declaring_ = tokens_.take();
      tokens_.fail({keyword, "syntax", fmt::format("`{}` cannot stand inside braces", item),
                    "move it to the top level of the file, or add the `}` that is missing above"});
    }
    tokens_.fail({keyword, "syntax", fmt::format("a statement cannot start with `{}`", tokens_.peek().text),
                  tokens_.peek().is("//")
                      ? "comments start with `#`"
                      : "to carry an expression on, end the line before with its operator"});
  }

  // The word is not reserved, but no other statement starts with two names.
  [[nodiscard]] bool at_noise() const {
    return tokens_.at_word("noise") && tokens_.peek_second().kind == Token::Kind::name &&
           !tokens_.peek_second().starts_line;
  }

  // noise = 'noise' binding
  ast::Declaration noise() {
    ast::Declaration result{tokens_.take(), binding(declared_name("a name")), nullptr};
    if (tokens_.peek().is("=") || tokens_.peek().is(",")) {
      tokens_.fail({tokens_.peek().span, "syntax", "a `noise` line declares one name, and gives it no value",
                    "scale it in the equation, as in `x' = sigma * w`; `noise w[2]` declares two"});
    }
    return result;
  }

  // Likewise, none of these can follow the name that starts an assignment.
  [[nodiscard]] bool at_reaction() const {
    if (!tokens_.at_word("reaction")) return false;
    const Token& next = tokens_.peek_second();
    return !next.starts_line && (next.kind == Token::Kind::name || next.kind == Token::Kind::number ||
                                 next.is("(") || next.is("->") || next.is("-"));
  }

  // Likewise, a name is no statement by itself.
  [[nodiscard]] bool at_fail() const {
    if (!tokens_.at_word("fail")) return false;
    const Token& next = tokens_.peek_second();
    return next.starts_line || next.is(";") || next.is("}");
  }

  // reaction = 'reaction' side '->' side ':' expression
  ast::Stmt reaction() {
    constexpr const char* form = "as in `reaction 2 * A + B -> C: rate`";
    const Span keyword = tokens_.take().span;
    ast::Reaction result{side("->")};
    tokens_.expect("->",
                   tokens_.at_any({"<", "="})
                       ? "the arrow is `->`; a reversible reaction has the net rate, `forward - backward`"
                       : form);
    result.products = side(":");
    const Span scheme = tokens_.since(keyword);
    tokens_.expect(":", form);
    result.rate = ended(values_.expression());
    if (result.reactants.empty() && result.products.empty())
      tokens_.fail({scheme, "syntax", "this reaction has no species", form});
    return {scheme, std::move(result)};
  }

  // side = [participant {'+' participant}]
  std::vector<ast::Participant> side(std::string_view end) {
    std::vector<ast::Participant> participants;
    if (tokens_.peek().is(end)) return participants;
    participants.push_back(participant());
    while (tokens_.accept("+")) participants.push_back(participant());
    return participants;
  }

  // participant = [product '*'] name [subscripts] ['/' unary]
  ast::Participant participant() {
    ast::Participant result{.species = values_.product()};
    if (tokens_.peek().kind == Token::Kind::name && !tokens_.peek().starts_line)
      tokens_.fail_expected("`*` or `+`", "a coefficient is written `2 * A`");
    const auto operands_of = [&](Operation operation) {
      const auto* node = std::get_if<ast::Operator>(&result.species->node);
      return node != nullptr && node->operation == operation ? &node->operands : nullptr;
    };
    if (const auto* quotient = operands_of(Operation::divide))
      result = {.species = quotient->front(), .volume = quotient->back()};
    if (const auto* product = operands_of(Operation::multiply))
      result = {product->front(), product->back(), result.volume};
    return result;
  }

  // when = trigger {clause} block
  ast::When when_statement() {
    ast::When result{{values_.expression(), guard()}};
    std::set<std::string_view> seen;
    for (Token word = tokens_.peek(); when_clause(result); word = tokens_.peek()) {
      if (!seen.insert(word.text).second)
        tokens_.fail({word.span, "syntax", fmt::format("`{}` is given twice", word.text), "give it once"});
    }
    if (tokens_.peek().is("if"))
      tokens_.fail_expected("`{`", "the guard comes first: `when x < 0 if y > 0 after 1`");
    result.body = block();
    return result;
  }

  // clause = 'from' 't0' | 'after' expression | 'priority' expression | 'not' 'persistent'
  //        | 'with' name '=' expression {',' name '=' expression}
  bool when_clause(ast::When& when) {
    if (tokens_.accept_word("from")) {
      if (!tokens_.accept_word("t0"))
        tokens_.fail_expected("`t0`", "to ignore early firings, add a guard, as in `if t > 10`");
      when.fires_at_start = true;
    } else if (tokens_.accept_word("after")) {
      when.delay = values_.expression();
    } else if (tokens_.accept_word("priority")) {
      when.priority = values_.expression();
    } else if (tokens_.accept("not")) {
      if (!tokens_.accept_word("persistent")) tokens_.fail_expected("`persistent`", "is an `and` missing?");
      when.is_persistent = false;
    } else if (tokens_.accept_word("with")) {
      do {
        const ast::Name name = tokens_.expect_name("a name");
        tokens_.expect("=", "as in `with dose = 2 * x`");
        when.captures.push_back({name, values_.expression()});
      } while (tokens_.accept(","));
    } else {
      return false;
    }
    return true;
  }

  // constraint = '0' '=' expression
  ast::Stmt constraint() {
    const ast::Name zero = tokens_.take();
    if (zero.text.find_first_not_of("0.") != std::string_view::npos) {
      tokens_.fail({zero.span, "syntax", "a constraint has 0 on its left",
                    fmt::format("move the number over, as in `0 = x + y - {}`", zero.text)});
    }
    tokens_.take();
    const ast::Expr* value = ended(values_.expression());
    return {zero.span.to(value->span), ast::Constraint{value}};
  }

  // if = expression block ['else' ('if' if | block)]
  ast::If if_statement() {
    const TokenCursor::Nested nested(tokens_);
    ast::If result{values_.expression(), block(), {}};
    if (!tokens_.accept("else")) return result;
    if (tokens_.peek().is("if")) {
      result.else_block.push_back(statement());
    } else {
      result.else_block = block();
    }
    return result;
  }

  // at = expression ['for' name 'in' range] block
  ast::At at_statement() {
    ast::At result{values_.expression(), std::nullopt, {}};
    if (tokens_.accept("for")) {
      const ast::Name variable = tokens_.expect_name("the loop's variable");
      tokens_.expect("in", "as in `at 12 * j for j in 0..n`");
      result.clause = {variable, values_.range(), nullptr};
    }
    result.body = block();
    return result;
  }

  // for = name 'in' range block
  ast::For for_statement() {
    const ast::Name variable = tokens_.expect_name("the loop's variable");
    tokens_.expect("in", "as in `for i in 0..n`");
    return {variable, values_.range(), block()};
  }

  // assignment = name [subscripts] (["'"] '=' | '+=' | '-=' | '*=' | '/=') expression
  ast::Stmt assignment() {
    ast::Assignment result{tokens_.take(), {}, nullptr, false};
    while (tokens_.continues_with("[")) {
      for (const ast::Expr* subscript : row_subscripts(result)) result.subscripts.push_back(subscript);
    }
    const Span target = tokens_.since(result.target.span);
    result.is_equation = tokens_.accept("'");
    static constexpr auto updates = std::to_array<ExpressionParser::Infix>({{"+=", Operation::add},
                                                                            {"-=", Operation::subtract},
                                                                            {"*=", Operation::multiply},
                                                                            {"/=", Operation::divide}});
    for (const auto& [spelling, operation] : updates) {
      if (result.is_equation || !tokens_.peek().is(spelling)) continue;
      const ast::Name symbol = tokens_.take();
      const ast::Expr* old = values_.make(result.target.span, result.target);
      if (!result.subscripts.empty()) old = values_.make(target, ast::Index{old, result.subscripts});
      result.value = values_.binary(operation, symbol, old, values_.expression());
      return {target, ended(std::move(result))};
    }
    if (!result.is_equation && tokens_.peek().kind == Token::Kind::name && !tokens_.peek().starts_line) {
      declaring_ = tokens_.take();
      tokens_.fail({target, "syntax", fmt::format("`{}` does not declare anything", result.target.text),
                    "start with `param`, `state`, `let`, `var`, `output` or `const`"});
    }
    tokens_.expect("=", missing_equals_hint(result));
    result.value = values_.expression();
    return {target, ended(std::move(result))};
  }

  // `m[i][j]` is `m[i, j]`, but `x[a..b][j]` is not `x[a..b, j]`.
  std::vector<const ast::Expr*> row_subscripts(const ast::Assignment& so_far) {
    for (const ast::Expr* earlier : so_far.subscripts) {
      if (std::holds_alternative<ast::Range>(earlier->node)) tokens_.fail_expected("`=`", "write `m[i, j]`");
    }
    return values_.subscripts();
  }

  [[nodiscard]] std::string missing_equals_hint(const ast::Assignment& so_far) const {
    const std::string_view name = so_far.target.text;
    if (name == "print" || name == "disp") return "a result is written `output name = value`";
    if (name.starts_with('d') && tokens_.peek().is(name == "d" ? "(" : "/"))
      return "a derivative is written `x' = value`";
    if (!so_far.is_equation)
      return "a function gives its value with `return`; an equation is written `x' = value`, and a new name "
             "`let x = value`";
    if (tokens_.peek().is("'"))
      return "equations are of first order: add a state `v`, with `x' = v` and `v' = ...`";
    return tokens_.peek().is("[") ? "the mark comes after the index: `x[i]' = value`" : "as in `x' = value`";
  }

  ast::File& file_;
  TokenCursor tokens_;
  ExpressionParser values_;
  std::optional<ast::Name> declaring_;
};

}  // namespace

ast::File parse(const Sources& sources, FileId file, Diagnostics& diagnostics) {
  ast::File result{.id = file};
  Parser(sources, result, diagnostics).run();
  return result;
}

}  // namespace kernelc::dsl
