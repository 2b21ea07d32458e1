// What only an `output` can ask for: derivatives, peaks and values at given times.

#include "dsl/check/checker.hpp"
#include "dsl/limits.hpp"

namespace kernelc::dsl {

const Expr* Checker::call_derivative(const ast::Call& call, Span span) {
  const Exprs arguments = check_all(call.arguments);
  if (!context_.in_output) {
    return error(call.function.span, "misplaced", "`diff` stands only in an `output`",
                 "write `output slope = diff(value, param)`; later outputs may use `slope`");
  }
  if (!count_matches(call.function, arguments.size(), 2) || std::ranges::count(arguments, nullptr) > 0)
    return nullptr;
  const Span of = call.arguments[0]->span;
  const Expr* value = sized(make_.promote(arguments[0], Kind::real), of, "what `diff` is of");
  if (value == nullptr) return nullptr;
  if (value->type.kind == Kind::boolean)
    return error(of, "type", "a `bool` has no derivative", "`diff` takes numbers");
  if (context_.model != nullptr && value->uses.derivative) {
    return error(of, "misplaced",
                 "a model gives only first derivatives, since only those are under error control",
                 "for a second, add the first's own equations as states");
  }

  const Span by = call.arguments[1]->span;
  const auto* reference = std::get_if<Reference>(&arguments[1]->node);
  if (reference == nullptr || (reference->variable->role != Variable::Role::param &&
                               reference->variable->role != Variable::Role::state)) {
    return error(by, "type", "`diff` is by the name of a `param`, or of a `state` for its initial value",
                 "for one element, index the result, as in `diff(y, p)[0]`");
  }
  const Variable* input = reference->variable;
  if (input->type.kind != Kind::real) {
    return error(by, "type",
                 fmt::format("`diff` is by a real, but `{}` is `{}`", input->name, to_string(input->type)),
                 "declare real params, and make this value of them");
  }
  if (input->type.size() > limits::derivatives) {
    return error(by, "limit", fmt::format("`diff` is by at most {} elements", limits::derivatives),
                 "make the elements that matter a param of their own");
  }
  context_.unit->differentiated.insert(input);
  return make_.derivative(span, value, input);
}

const Expr* Checker::call_peak(const ast::Call& call, Span span) {
  const ast::Name name = call.function;
  const Exprs arguments = check_all(call.arguments);
  if (context_.model == nullptr || !context_.in_output) {
    return error(name.span, "misplaced", fmt::format("`{}` stands only in a model's `output`", name.text),
                 "the largest element of an array is `max(x)`");
  }
  if (!count_matches(name, arguments.size(), 1) || arguments[0] == nullptr) return nullptr;
  const Span of = call.arguments[0]->span;
  const Expr* value = convert(arguments[0], {Kind::real, arguments[0]->type.shape}, of, "what has a peak");
  if (value == nullptr) return nullptr;
  if (value->uses.history || value->uses.derivative) {
    return error(of, "misplaced", "a peak cannot be of a derivative, a peak or saved values",
                 "take it of states, `t` and params; `diff(peak(x), k)` is allowed");
  }
  if (value->type.size() > limits::peaks) {
    return error(of, "limit", fmt::format("`{}` takes at most {} elements", name.text, limits::peaks),
                 "for the largest of them all, write `peak(max(x))`");
  }
  if (context_.scopes.size() > 1) {
    return error(name.span, "misplaced", fmt::format("`{}` cannot stand inside a `for`", name.text),
                 fmt::format("it works element by element, so write `{}([... for ...])`", name.text));
  }
  const auto [peak, is_new] = peaks_.try_emplace(sources_.text(of));
  if (is_new) {
    const auto observed = [&] {
      return make_.variable(name.text, span, Variable::Role::observed, value->type, value);
    };
    peak->second = context_.model->peaks.emplace_back(Peak{observed(), observed()});
  }
  return make_.reference(name.text == "peak" ? peak->second.height : peak->second.time);
}

void Checker::check_saved(const ast::Declaration& declaration) {
  const ast::Name name = declaration.binding.name;
  const Expr* value = declared_value(declaration);
  const Expr* times = check_times(declaration.times);
  if (value != nullptr && value->uses.history) {
    value =
        error(declaration.value->span, "misplaced", "a peak or saved values cannot be taken `at` other times",
              "save the states' own expression, and combine the two in a later output");
  }
  if (value == nullptr || times == nullptr) return declare(name, nullptr);
  // A time that is never reached gives NaN, which only a real can hold.
  value = make_.promote(value, Kind::real);
  Type type = value->type;
  type.shape.insert(type.shape.begin(), times->type.shape.begin(), times->type.shape.end());
  const Variable* output = make_.variable(name.text, name.span, Variable::Role::observed, type, value);
  context_.model->outputs.push_back(output);
  context_.model->saved.push_back({output, times});
  declare(name, make_.reference(output));
}

}  // namespace kernelc::dsl
