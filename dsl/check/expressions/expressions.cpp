#include "dsl/check/expressions/expressions.hpp"

#include <fmt/format.h>

#include <cmath>
#include <span>

#include "dsl/limits.hpp"
#include "support/large_stack.hpp"

namespace kernelc::dsl {

const Expr* Expressions::check(const ast::Expr* syntax) {
  if (syntax == nullptr) return nullptr;
  const auto deeper = go_deeper();
  if (depth_ > limits::expression_depth) {
    throw LimitExceeded{syntax->span,
                        fmt::format("this chains more than {} operations", limits::expression_depth)};
  }
  const Expr* value = nullptr;
  const auto visit = [&] {
    value = std::visit([&](const auto& node) { return this->check_node(node, syntax->span); }, syntax->node);
  };
  depth_ % levels_on_large_stack == 0 ? run_on_large_stack(visit) : visit();
  return noted(value);
}

// Every value passes through here, which is how a body learns whether it is whole and what it uses.
const Expr* Expressions::noted(const Expr* value) {
  if (value == nullptr) {
    report_.fail_silently();
  } else {
    tally_.add(*value);
  }
  return value;
}

Exprs Expressions::check_all(const std::vector<const ast::Expr*>& syntax) {
  Exprs values;
  for (const ast::Expr* item : syntax) values.push_back(check(item));
  return values;
}

const Expr* Expressions::check_lazily(const ast::Expr* syntax) {
  const auto lazily = folding_.lazily();
  return check(syntax);
}

const Expr* Expressions::check_eagerly(const ast::Expr* syntax) {
  constexpr std::int64_t turns = 4096;
  const auto eagerly = folding_.eagerly(turns);
  return check(syntax);
}

const Expr* Expressions::check_condition(const ast::Expr* syntax) {
  const Expr* value = check(syntax);
  return value != nullptr ? operations_.condition(value, syntax->span) : nullptr;
}

const Expr* Expressions::check_int(const ast::Expr* syntax, std::string_view what) {
  return operations_.convert(check(syntax), {Kind::integer}, syntax->span, what);
}

const Expr* Expressions::check_real(const ast::Expr* syntax, std::string_view what) {
  return syntax != nullptr ? operations_.convert(check(syntax), {}, syntax->span, what) : nullptr;
}

std::optional<Bounds> Expressions::check_bounds(const ast::Expr* range) {
  const auto* ends = std::get_if<ast::Range>(&range->node);
  if (ends == nullptr || ends->first == nullptr || ends->last == nullptr) {
    report_.error(range->span, "type", "a `for` runs over a range of ints", "as in `for i in 0..len(x)`");
    return std::nullopt;
  }
  Bounds bounds{check_int(ends->first, "the start of a range"), check_int(ends->last, "the end of a range")};
  if (ends->includes_last) {
    bounds.end = operations_.operate(Operation::add, {"..=", range->span}, range->span,
                                     {bounds.end, make_.integer(range->span, 1)});
  }
  if (bounds.first == nullptr || bounds.end == nullptr) return std::nullopt;
  return bounds;
}

const Expr* Expressions::check_node(const ast::Literal& literal, Span span) {
  if (literal.text == "true" || literal.text == "false") {
    return make_.constant(span, {Kind::boolean}, {Number(std::int64_t{literal.text == "true"})});
  }
  const bool is_imaginary = literal.text.ends_with('i');
  const std::optional<Number> number =
      parse_number(literal.text.substr(0, literal.text.size() - std::size_t{is_imaginary}));
  if (!number || std::isinf(number->to_f64())) {
    return report_.error(span, "limit", "this number is outside the range of a real",
                         "reals reach from 5e-324 to 1.8e308; beyond is `inf`");
  }
  if (is_imaginary) {
    return make_.apply(span, Operation::compose, Kind::complex,
                       {make_.constant(span, {}, {Number()}), make_.constant(span, {}, {*number})});
  }
  const bool is_int = literal.text.find_first_of(".eE") == std::string_view::npos && number->to_int();
  return make_.constant(span, {is_int ? Kind::integer : Kind::real}, {*number});
}

const Expr* Expressions::check_node(const ast::Name& name, Span span) {
  if (const Local* local = scopes_.find_local(name.text)) return observations_.read(name, local->value);
  if (const Expr* const* constant = scopes_.find_constant(name)) return *constant;
  if (name.text == "inf") return make_.apply(span, Operation::infinity, Kind::real, {});
  if (name.text == "nan") return make_.apply(span, Operation::nan, Kind::real, {});
  return unknown_.report_value(name, functions_.items().contains(name.text, scopes_.horizon()));
}

const Expr* Expressions::check_node(const ast::Slope& slope, Span span) {
  const Local* local = scopes_.find_local(slope.state.text);
  if (local != nullptr && local->derivative != nullptr) return observations_.read_slope(*local->derivative);
  // A model's name whose declaration has an error may have been meant as a state.
  const bool is_known = local != nullptr && !scopes_.is_in(BodyKind::model);
  if (!is_known && check_node(slope.state, span) == nullptr) return nullptr;
  return report_.error(span, "type", fmt::format("`{}` is not a state, so it takes no `'`", slope.state.text),
                       scopes_.is_in(BodyKind::function)
                           ? "pass the derivative in, as in `f(x, x')`"
                           : "only what is declared with `state` has a derivative by `t`");
}

const Expr* Expressions::check_node(const ast::Count& count, Span span) {
  const Local* local = scopes_.find_local(count.record.text);
  const Expr* record = local != nullptr ? local->value : check_node(count.record, span);
  return record != nullptr ? observations_.read_count(count.record, span, *record) : nullptr;
}

const Expr* Expressions::check_node(const ast::Operator& node, Span span) {
  // The library chooses by type in this way, so only the arm taken has a say in the result's.
  const auto* test =
      node.operation == Operation::choose ? std::get_if<ast::Call>(&node.operands[0]->node) : nullptr;
  if (test != nullptr && test->function.text == "_is_complex" && scopes_.horizon().is_library) {
    const Expr* holds = check(node.operands[0]);
    return holds != nullptr ? check(node.operands[holds->constant_int() != 0 ? 1 : 2]) : nullptr;
  }
  const bool decides = node.operation == Operation::choose || node.operation == Operation::logical_and ||
                       node.operation == Operation::logical_or;
  Exprs operands;
  for (const ast::Expr* operand : node.operands) {
    operands.push_back(decides && !operands.empty() ? check_lazily(operand) : check(operand));
  }
  if (node.operation == Operation::add || node.operation == Operation::subtract)
    draws_.warn_if_spread(node.symbol, operands);
  const Expr* value = operations_.operate(node.operation, node.symbol, span, std::move(operands));
  // `-k * y // rate` would otherwise run.
  if (node.operation == Operation::floor_divide && !node.is_bracketed && value != nullptr &&
      value->type.kind == Kind::real) {
    return report_.error(node.symbol.span, "syntax", "this `//` of reals may be meant as a comment",
                         "comments start with `#`; to divide and round down, put it in brackets: `(a // b)`");
  }
  return value;
}

const Expr* Expressions::check_node(const ast::Comparisons& chain, Span span) {
  if (std::ssize(chain.links) > limits::nesting)
    throw LimitExceeded{span, "this chain of comparisons is too long"};
  return compare_from(check(chain.links[0].operands[0]), chain.links, span);
}

const Expr* Expressions::compare_from(const Expr* left, std::span<const ast::Operator> links, Span span) {
  const ast::Operator& link = links[0];
  const Expr* right = check(link.operands[1]);
  if (links.size() == 1 || right == nullptr)
    return operations_.operate(link.operation, link.symbol, span, {left, right});
  return make_.sharing(right, [&](const Expr* middle) {
    const Expr* first = operations_.operate(link.operation, link.symbol, span, {left, middle});
    const auto lazily = folding_.lazily();
    return operations_.operate(Operation::logical_and, link.symbol, span,
                               {first, compare_from(middle, links.subspan(1), span)});
  });
}

const Expr* Expressions::check_node(const ast::MatrixProduct& product, Span span) {
  return operations_.multiply_matrices(span, check_all({product.left, product.right}));
}

const Expr* Expressions::check_node(const ast::Call& call, Span span) {
  const ast::Name name = call.function;
  if (const FunctionItem* item = functions_.items().find(name, scopes_.horizon())) {
    const Exprs arguments = check_all(call.arguments);
    if (name.text == "mean" && arguments.size() == 1 && arguments[0] != nullptr)
      builtins_.warn_if_of_one(name, span, *arguments[0]);
    return functions_.call(*item, name, span, arguments);
  }
  if (!builtins_.may_check_arguments(call)) return nullptr;
  // Two kinds of argument are no values: terms with a bare `for`, and the name of a function.
  if (const auto operation = Builtins::reduction_named(name.text); operation && call.arguments.size() == 1) {
    const auto* terms = std::get_if<ast::Generator>(&call.arguments[0]->node);
    if (terms != nullptr && !terms->bracketed)
      return generators_.reduce_terms(*operation, name, *terms, 0, span);
  }
  if (name.text == "_tabulate" && scopes_.horizon().is_library) {
    return builtins_.tabulate(std::get<ast::Name>(call.arguments[0]->node), span,
                              check_all({call.arguments.begin() + 1, call.arguments.end()}));
  }
  // `_require(condition, variable, "reason")` gives the condition. If that is false the sample fails, with a
  // reason that shows the variable.
  if (name.text == "_require" && scopes_.horizon().is_library) {
    const Exprs parts = {check_condition(call.arguments.at(0)), check(call.arguments.at(1))};
    if (parts[0] == nullptr || parts[1] == nullptr) return nullptr;
    const std::string_view reason = std::get<ast::Literal>(call.arguments.at(2)->node).text;
    return make_.demand(span,
                        {parts[0], parts[1], std::string(reason.substr(1, reason.size() - 2)), parts[0]});
  }
  return builtins_.call(call, span, check_all(call.arguments));
}

const Expr* Expressions::check_node(const ast::Index& index, Span span) {
  return subscripts_.check_index(index, span);
}

const Expr* Expressions::check_node(const ast::Range& /*range*/, Span span) {
  return report_.error(span, "misplaced", "a range stands only in a `for` or a subscript",
                       "for an array, write `[i for i in a..b]`");
}

const Expr* Expressions::check_node(const ast::List& list, Span span) {
  return operations_.stack(span, check_all(list.items));
}

const Expr* Expressions::check_node(const ast::Generator& generator, Span span) {
  return generators_.check_array(generator, span);
}

}  // namespace kernelc::dsl
