#include "import/sbml/mathml.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>
#include <span>

#include "import/sbml/piecewise.hpp"

namespace kernelc::sbml {
namespace {

using Formulas = std::vector<Formula>;

/// A function of one number, which may be the reciprocal of one of ours, or be of the reciprocal.
struct Elementary {
  enum Reciprocal { none, of_result, of_argument };
  const char* function;
  Reciprocal reciprocal = none;
};

const std::map<ASTNodeType_t, Elementary>& elementary_functions() {
  using enum Elementary::Reciprocal;
  static const std::map<ASTNodeType_t, Elementary> functions = {
      {AST_FUNCTION_ABS, {"abs"}},
      {AST_FUNCTION_CEILING, {"ceil"}},
      {AST_FUNCTION_FLOOR, {"floor"}},
      {AST_FUNCTION_EXP, {"exp"}},
      {AST_FUNCTION_LN, {"log"}},
      {AST_FUNCTION_SIN, {"sin"}},
      {AST_FUNCTION_COS, {"cos"}},
      {AST_FUNCTION_TAN, {"tan"}},
      {AST_FUNCTION_CSC, {"sin", of_result}},
      {AST_FUNCTION_SEC, {"cos", of_result}},
      {AST_FUNCTION_COT, {"tan", of_result}},
      {AST_FUNCTION_SINH, {"sinh"}},
      {AST_FUNCTION_COSH, {"cosh"}},
      {AST_FUNCTION_TANH, {"tanh"}},
      {AST_FUNCTION_CSCH, {"sinh", of_result}},
      {AST_FUNCTION_SECH, {"cosh", of_result}},
      {AST_FUNCTION_COTH, {"tanh", of_result}},
      {AST_FUNCTION_ARCSIN, {"asin"}},
      {AST_FUNCTION_ARCCOS, {"acos"}},
      {AST_FUNCTION_ARCTAN, {"atan"}},
      {AST_FUNCTION_ARCCSC, {"asin", of_argument}},
      {AST_FUNCTION_ARCSEC, {"acos", of_argument}},
      {AST_FUNCTION_ARCCOT, {"atan", of_argument}},
      {AST_FUNCTION_ARCSINH, {"asinh"}},
      {AST_FUNCTION_ARCCOSH, {"acosh"}},
      {AST_FUNCTION_ARCTANH, {"atanh"}},
      {AST_FUNCTION_ARCCSCH, {"asinh", of_argument}},
      {AST_FUNCTION_ARCSECH, {"acosh", of_argument}},
      {AST_FUNCTION_ARCCOTH, {"atanh", of_argument}}};
  return functions;
}

/// Whether a translation may call the library's function of this name.
bool is_called_by_us(const std::string& name) {
  static const std::set<std::string> others = {"sqrt", "cbrt", "log10",   "log2", "tgamma",  "min",
                                               "max",  "sign", "delayed", "diff", "digitize"};
  return others.contains(name) || std::ranges::any_of(elementary_functions(), [&](const auto& one) {
           return one.second.function == name;
         });
}

Formula apply_elementary(Elementary elementary, const Formula& x) {
  const Formula one = Formula::number(1);
  const Formula value =
      call(elementary.function, {elementary.reciprocal == Elementary::of_argument ? one / x : x});
  return elementary.reciprocal == Elementary::of_result ? one / value : value;
}

template <class Combine>
Formula fold(const Formulas& operands, const Formula& if_none, Combine combine) {
  if (operands.empty()) return if_none;
  const Formula& first = operands[0];
  return std::accumulate(operands.begin() + 1, operands.end(),
                         if_none->is_truth ? first.as_truth() : first.as_number(), combine);
}

/// `a < b < c` is `a < b and b < c`.
Formula chain(const char* symbol, const Formulas& operands) {
  Formulas links;
  for (std::size_t i = 1; i < operands.size(); ++i)
    links.push_back(compare(symbol, operands[i - 1], operands[i]));
  return fold(links, Formula::truth(true), std::logical_and());
}

Formula root(const Formula& degree, const Formula& x) {
  if (degree.is("2") || degree.is("3")) return call(degree.is("2") ? "sqrt" : "cbrt", {x});
  return power(x, Formula::number(1) / degree);
}

Formula logarithm(const Formula& base, const Formula& x) {
  if (base.is("10.0") || base.is("2")) return call(base.is("2") ? "log2" : "log10", {x});
  return call("log", {x}) / call("log", {base});
}

/// MathML rounds towards 0, where `//` rounds down.
Formula quotient(const Formula& a, const Formula& b) {
  return call("sign", {a / b}) * call("floor", {call("abs", {a / b})});
}

/// libSBML multiplies a mantissa by a power of ten, which rounds twice.
double value_of_number(const ASTNode& node) {
  if (node.getType() == AST_INTEGER) return static_cast<double>(node.getInteger());
  double value = node.getReal();
  const std::string mantissa = fmt::format("{}", node.getMantissa());
  if (node.getType() != AST_REAL_E || mantissa.find_first_of("en") != std::string::npos) return value;
  const std::string text = fmt::format("{}e{}", mantissa, node.getExponent());
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

}  // namespace

MathReader::MathReader(const Model& model, const Quantities& quantities, Names& names, RateOf rate_of)
    : quantities_(quantities), names_(names), rate_of_(std::move(rate_of)) {
  for (const auto* definition : items_of<FunctionDefinition>(model.getListOfFunctionDefinitions())) {
    std::string name = definition->getId();
    while (is_called_by_us(name) ||
           (name != definition->getId() && model.getFunctionDefinition(name) != nullptr))
      name += '_';
    if (!SyntaxChecker::isValidSBMLSId(name) || quantities.find(definition->getId()) != nullptr ||
        !defined_.emplace(definition->getId(), Function{*definition, name}).second)
      refuse_invalid(*definition, "has no valid id of its own");
  }
}

Formula MathReader::read(const SBase& element, const Scope& scope) {
  if (element.getMath() == nullptr) refuse_invalid(element, "has no maths");
  return read(*element.getMath(), {element, scope});
}

Formula MathReader::read(const ASTNode& node, const Context& context) {
  Formulas operands;
  for (unsigned i = 0; i < node.getNumChildren(); ++i) operands.push_back(read(*node.getChild(i), context));
  const std::string id = node.getName() != nullptr ? node.getName() : "";
  switch (node.getType()) {
    case AST_INTEGER:
    case AST_REAL:
    case AST_REAL_E: return names_.number(value_of_number(node));
    case AST_RATIONAL:
      return Formula::number(static_cast<double>(node.getNumerator())) /
             Formula::number(static_cast<double>(node.getDenominator()));
    case AST_CONSTANT_E: return call("exp", {Formula::number(1)});
    case AST_CONSTANT_PI: return names_.constant("pi");
    case AST_CONSTANT_TRUE: return Formula::truth(true);
    case AST_CONSTANT_FALSE: return Formula::truth(false);
    // The value that SBML Level 3 fixes, which is not today's.
    case AST_NAME_AVOGADRO: return Formula::number(6.02214179e23);
    case AST_NAME_TIME: return Formula::time();
    case AST_NAME: return read_name(id, context);
    case AST_FUNCTION: return read_call(id, operands, context);
    default: return apply(node, operands, context);
  }
}

Formula MathReader::read_name(const std::string& id, const Context& context) {
  if (const auto local = context.scope.find(id); local != context.scope.end()) return local->second;
  return Formula::name(names_.of(quantities_.named(id, context.element)));
}

Formula MathReader::apply(const ASTNode& node, const Formulas& operands, const Context& context) {
  const auto takes = [&](std::size_t least, std::size_t most) {
    if (operands.size() < least || operands.size() > most)
      refuse_invalid(context.element, "gives an operator the wrong number of arguments");
  };
  const ASTNodeType_t type = node.getType();
  if (const auto elementary = elementary_functions().find(type); elementary != elementary_functions().end()) {
    takes(1, 1);
    return apply_elementary(elementary->second, operands[0]);
  }
  const auto unary = [&](const auto& operation) {
    takes(1, 1);
    return operation(operands[0]);
  };
  const auto binary = [&](const auto& operation) {
    takes(2, 2);
    return operation(operands[0], operands[1]);
  };
  const auto extreme = [&](const char* function) {
    takes(1, operands.size());
    return operands.size() == 1 ? operands[0].as_number() : call(function, operands);
  };
  switch (type) {
    case AST_PLUS: return fold(operands, Formula::number(0), std::plus());
    case AST_TIMES: return fold(operands, Formula::number(1), std::multiplies());
    case AST_MINUS: return operands.size() == 1 ? -operands[0] : binary(std::minus());
    case AST_DIVIDE: return binary(std::divides());
    case AST_POWER:
    case AST_FUNCTION_POWER: return binary(power);
    case AST_FUNCTION_ROOT: return operands.size() == 1 ? call("sqrt", operands) : binary(root);
    case AST_FUNCTION_LOG: return operands.size() == 1 ? call("log10", operands) : binary(logarithm);
    case AST_FUNCTION_FACTORIAL:
      return unary([](const Formula& n) { return call("tgamma", {n + Formula::number(1)}); });
    case AST_FUNCTION_MIN: return extreme("min");
    case AST_FUNCTION_MAX: return extreme("max");
    case AST_FUNCTION_QUOTIENT: return binary(quotient);
    case AST_FUNCTION_REM:
      return binary([](const Formula& a, const Formula& b) { return a - b * quotient(a, b); });
    case AST_RELATIONAL_EQ: return chain("==", operands);
    case AST_RELATIONAL_NEQ: return binary(std::bind_front(compare, "!="));
    case AST_RELATIONAL_LT: return chain("<", operands);
    case AST_RELATIONAL_LEQ: return chain("<=", operands);
    case AST_RELATIONAL_GT: return chain(">", operands);
    case AST_RELATIONAL_GEQ: return chain(">=", operands);
    case AST_LOGICAL_NOT: return unary(std::logical_not());
    case AST_LOGICAL_AND: return fold(operands, Formula::truth(true), std::logical_and());
    case AST_LOGICAL_OR: return fold(operands, Formula::truth(false), std::logical_or());
    case AST_LOGICAL_XOR:
      return fold(operands, Formula::truth(false),
                  [](const Formula& a, const Formula& b) { return compare("!=", a, b.as_truth()); });
    case AST_LOGICAL_IMPLIES: return binary([](const Formula& a, const Formula& b) { return !a || b; });
    case AST_FUNCTION_PIECEWISE:
      return piecewise(std::span(operands).first(operands.size() / 2 * 2),
                       operands.size() % 2 == 1 ? operands.back() : names_.constant("nan"));
    case AST_FUNCTION_DELAY: return binary(delay);
    case AST_FUNCTION_RATE_OF:
      return unary([&](const Formula& name) { return rate_of_(name, context.element); });
    default:
      refuse(context.element, fmt::format("uses `{}`, which is not in SBML's core",
                                          node.getName() != nullptr ? on_one_line(node.getName()) : "?"));
  }
}

Formula MathReader::read_body(Function& function, const Formulas& arguments) {
  const FunctionDefinition& definition = function.definition;
  if (std::exchange(function.is_being_read, true)) refuse_invalid(definition, "calls itself");
  Scope scope;
  for (unsigned i = 0; i < arguments.size(); ++i) {
    const char* parameter = definition.getArgument(i)->getName();
    if (parameter == nullptr || !scope.emplace(parameter, arguments[i]).second)
      refuse_invalid(definition, "has no name of its own for each argument");
  }
  Formula body = read(*definition.getBody(), {definition, scope});
  function.is_being_read = false;
  return body;
}

void MathReader::declare(Function& function) {
  const FunctionDefinition& definition = function.definition;
  Formulas parameters;
  std::vector<std::string> names;
  for (unsigned i = 0; i < definition.getNumArguments(); ++i) {
    const char* name = definition.getArgument(i)->getName();
    if (name == nullptr || !SyntaxChecker::isValidSBMLSId(name))
      refuse_invalid(definition, "has an argument with no valid name");
    parameters.push_back(Formula::literal(names.emplace_back(spelled(name))));
  }
  // `rateOf` needs to know which quantity it is given.
  const RateOf rate_of =
      std::exchange(rate_of_, [](const Formula&, const SBase&) { return Formula::time(); });
  function.body = read_body(function, parameters);
  rate_of_ = rate_of;
  function.is_pure = true;
  function.body->for_each_part([&](const Formula& part) {
    using enum Formula::Form;
    function.is_pure &= part->form != name && part->form != time && part->form != delay;
  });
  if (!function.is_pure) return;
  functions_.push_back(
      fmt::format("fn {}({}) = {}", spelled(function.name), fmt::join(names, ", "), function.body->text()));
}

Formula MathReader::read_call(const std::string& id, const Formulas& arguments, const Context& context) {
  const auto found = defined_.find(id);
  if (found == defined_.end())
    refuse_invalid(context.element, fmt::format("calls `{}`, which is no function", on_one_line(id)));
  Function& function = found->second;
  if (function.definition.getBody() == nullptr) refuse(function.definition, "is called, but has no maths");
  if (arguments.size() != function.definition.getNumArguments())
    refuse_invalid(context.element, fmt::format("gives `{}` the wrong number of arguments", id));
  // Tools mark what their level of SBML lacks as a function, whose body only stands in for it.
  const std::string annotation = function.definition.getAnnotationString();
  if (annotation.find("wikipedia.org/wiki/Derivative") != std::string::npos && arguments.size() == 1)
    return rate_of_(arguments[0], context.element);
  if (annotation.find("sbml.org/annotations/distribution") != std::string::npos ||
      function.definition.getBody()->isNaN())
    refuse(function.definition, "only stands in for a function of another tool, such as a random draw");
  if (!function.body) declare(function);
  return function.is_pure ? call(function.name, arguments, (*function.body)->is_truth)
                          : read_body(function, arguments);
}

}  // namespace kernelc::sbml
