#include "import/sbml/formula.hpp"

#include <fmt/format.h>

#include <cmath>
#include <ranges>
#include <unordered_set>

#include "dsl/limits.hpp"
#include "dsl/words.hpp"
#include "support/error.hpp"

namespace kernelc::sbml {
namespace {

using Form = Formula::Form;

Binding tighter(Binding binding) { return static_cast<Binding>(static_cast<int>(binding) + 1); }

Formula arithmetic(std::string symbol, Binding binding, const Formula& left, const Formula& right) {
  return Formula({Form::infix, std::move(symbol), {left.as_number(), right.as_number()}, binding});
}

Formula logic(std::string symbol, Binding binding, const Formula& left, const Formula& right) {
  return Formula({Form::infix, std::move(symbol), {left.as_truth(), right.as_truth()}, binding, true});
}

void print(const Formula& formula, Binding least, std::string& out) {
  // Functions and histories that are written out can double at each level.
  if (out.size() > dsl::limits::source_bytes)
    throw Error(fmt::format("written out, a formula is longer than {} MiB", dsl::limits::source_bytes >> 20));
  const std::vector<Formula>& operands = formula->operands;
  const Binding binding = formula->binding;
  const auto print_all = [&](std::string_view opening, const std::vector<Formula>& items, char closing) {
    out += opening;
    for (const Formula& item : items) {
      if (&item != items.data()) out += ", ";
      print(item, Binding::conditional, out);
    }
    out += closing;
  };
  if (binding < least) out += '(';
  switch (formula->form) {
    case Form::literal:
    case Form::time: out += formula->text; break;
    case Form::name: out += spelled(formula->text); break;
    case Form::prefix:
      out += formula->text;
      print(operands[0], binding == Binding::sign ? Binding::power : Binding::sum, out);
      break;
    case Form::infix: {
      const bool groups_leftwards = binding != Binding::power && binding != Binding::comparison;
      print(operands[0], groups_leftwards ? binding : tighter(binding), out);
      out += binding == Binding::power ? formula->text : " " + formula->text + " ";
      print(operands[1], tighter(binding), out);
      break;
    }
    case Form::call:
    case Form::delay: print_all(spelled(formula->text) + "(", operands, ')'); break;
    case Form::list: print_all("[", operands, ']'); break;
    case Form::element:
      print(operands[0], Binding::atom, out);
      print_all("[", {operands[1]}, ']');
      break;
    case Form::conditional:
      out += "if ";
      print(operands[0], Binding::disjunction, out);
      out += " then ";
      print(operands[1], Binding::disjunction, out);
      out += " else ";
      print(operands[2], Binding::conditional, out);
      break;
  }
  if (binding < least) out += ')';
}

}  // namespace

std::string spelled(std::string_view name) {
  return dsl::is_reserved(name) ? fmt::format("`{}`", name) : std::string(name);
}

Formula Formula::number(double value) {
  if (std::signbit(value) && value != 0) return -number(-value);
  std::string digits = fmt::format("{}", std::abs(value));
  // A product of a few ints could overflow.
  if (value >= 10 && digits.find_first_of(".e") == std::string::npos) digits += ".0";
  return literal(std::move(digits));
}

Formula Formula::truth(bool value) {
  return Formula({.form = Form::literal, .text = value ? "true" : "false", .is_truth = true});
}

Formula Formula::as_number() const { return node_->is_truth ? choose(*this, number(1), number(0)) : *this; }

Formula Formula::as_truth() const { return node_->is_truth ? *this : compare("!=", *this, number(0)); }

Formula Formula::with_operands(const std::function<Formula(const Formula&)>& changed) const {
  Node copy = *node_;
  for (Formula& operand : copy.operands) operand = changed(operand);
  return copy.operands == node_->operands ? *this : Formula(std::move(copy));
}

void Formula::for_each_part(const std::function<void(const Formula&)>& visit) const {
  std::unordered_set<const Node*> seen;
  std::vector<const Formula*> pending = {this};
  while (!pending.empty()) {
    const Formula& part = *pending.back();
    pending.pop_back();
    if (!part->operands.empty() && !seen.insert(part.node_.get()).second) continue;
    visit(part);
    for (const Formula& operand : std::views::reverse(part->operands)) pending.push_back(&operand);
  }
}

std::string Formula::text(Binding least) const {
  std::string out;
  print(*this, least, out);
  return out;
}

Formula operator-(const Formula& value) {
  return Formula({Form::prefix, "-", {value.as_number()}, Binding::sign});
}
Formula operator+(const Formula& left, const Formula& right) {
  return arithmetic("+", Binding::sum, left, right);
}
Formula operator-(const Formula& left, const Formula& right) {
  return arithmetic("-", Binding::sum, left, right);
}
Formula operator*(const Formula& left, const Formula& right) {
  return arithmetic("*", Binding::product, left, right);
}
Formula operator/(const Formula& left, const Formula& right) {
  return right.is("1") ? left.as_number() : arithmetic("/", Binding::product, left, right);
}
Formula power(const Formula& base, const Formula& exponent) {
  return arithmetic("^", Binding::power, base, exponent);
}

Formula operator!(const Formula& condition) {
  return Formula({Form::prefix, "not ", {condition.as_truth()}, Binding::negation, true});
}
Formula operator&&(const Formula& left, const Formula& right) {
  return logic("and", Binding::conjunction, left, right);
}
Formula operator||(const Formula& left, const Formula& right) {
  return logic("or", Binding::disjunction, left, right);
}

Formula compare(std::string symbol, const Formula& left, const Formula& right) {
  if (left->is_truth && right->is_truth && (symbol == "==" || symbol == "!="))
    return logic(std::move(symbol), Binding::comparison, left, right);
  return Formula(
      {Form::infix, std::move(symbol), {left.as_number(), right.as_number()}, Binding::comparison, true});
}

Formula choose(const Formula& condition, const Formula& chosen, const Formula& otherwise) {
  const bool is_truth = chosen->is_truth && otherwise->is_truth;
  return Formula({Form::conditional,
                  "if",
                  {condition.as_truth(), is_truth ? chosen : chosen.as_number(),
                   is_truth ? otherwise : otherwise.as_number()},
                  Binding::conditional,
                  is_truth});
}

Formula call(std::string function, std::vector<Formula> arguments, bool gives_truth) {
  for (Formula& argument : arguments) argument = argument.as_number();
  return Formula({Form::call, std::move(function), std::move(arguments), Binding::atom, gives_truth});
}

Formula delay(const Formula& value, const Formula& lag) {
  return Formula({Form::delay, "delayed", {value.as_number(), lag.as_number()}});
}

Formula list(std::vector<Formula> elements) {
  for (Formula& one : elements) one = one.as_number();
  return Formula({Form::list, "", std::move(elements)});
}

Formula element(const Formula& array, const Formula& index) {
  return Formula({Form::element, "", {array, index}});
}

Formula accumulate(const Formula& total, const Formula& term, bool subtracts) {
  if (total.is("0")) return subtracts ? -term : term;
  return subtracts ? total - term : total + term;
}

Formula scaled(const Formula& factor, const Formula& value) {
  if (value.is("1")) return factor;
  return factor.is("1") ? value : factor * value;
}

}  // namespace kernelc::sbml
