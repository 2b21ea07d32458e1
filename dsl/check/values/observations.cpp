#include "dsl/check/values/observations.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "dsl/limits.hpp"
#include "dsl/walk.hpp"

namespace kernelc::dsl {
namespace {

void add_once(std::vector<const Variable*>& list, const Variable* variable) {
  if (std::ranges::count(list, variable) == 0) list.push_back(variable);
}

}  // namespace

const Expr* Observations::call_derivative(const ast::Call& call, Span span, const Exprs& arguments) {
  const bool is_partial = !is_in_output();
  if (is_partial &&
      !(scopes_.is_in(BodyKind::model) && arguments.size() == 2 && may_be_state(arguments[1]))) {
    return report_.error(
        call.function.span, "misplaced",
        scopes_.is_in(BodyKind::model) ? "outside an `output`, `diff` is by the name of a state"
                                       : "`diff` stands only in an `output`",
        scopes_.is_in(BodyKind::model)
            ? "for one element, write `diff(e, x)[0]`; by a param, write `output slope = diff(e, k)`"
            : "write `output slope = diff(value, param)`; later outputs may use `slope`");
  }
  if (!report_.count_matches(call.function, arguments.size(), 2) ||
      std::ranges::count(arguments, nullptr) > 0)
    return nullptr;
  const Span of = call.arguments[0]->span;
  const Expr* value = make_.promote(arguments[0], Kind::real);
  if (value->type.kind == Kind::boolean)
    return report_.error(of, "type", "a `bool` has no derivative", "`diff` takes numbers");
  if (scopes_.is_in(BodyKind::model) && value->uses.derivative) {
    return report_.error(of, "misplaced",
                         "a model gives only first derivatives, since only those are under error control",
                         "for a second, add the first's own equations as states");
  }

  const Span by = call.arguments[1]->span;
  const auto* reference = std::get_if<Reference>(&arguments[1]->node);
  if (reference != nullptr && reference->variable->role == Variable::Role::array) {
    return report_.error(by, "type",
                         fmt::format("`diff` cannot be by `{}`, which is data", reference->variable->name),
                         "make the values that matter a `param` of a fixed size");
  }
  if (reference == nullptr || (reference->variable->role != Variable::Role::param &&
                               reference->variable->role != Variable::Role::state)) {
    return report_.error(by, "type",
                         "`diff` is by the name of a `param`, or of a `state` for its initial value",
                         "for one element, index the result, as in `diff(y, p)[0]`");
  }
  const Variable* input = reference->variable;
  if (input->type.kind != Kind::real) {
    return report_.error(
        by, "type", fmt::format("`diff` is by a real, but `{}` is `{}`", input->name, to_string(input->type)),
        "declare real params, and make this value of them");
  }
  if (input->type.size() > limits::derivatives) {
    return report_.error(by, "limit", fmt::format("`diff` is by at most {} elements", limits::derivatives),
                         "make the elements that matter a param of their own");
  }
  if (is_partial) return take_partial(span, operations_.sized(value, of, "what is differentiated"), *input);
  subject_.unit->differentiated.insert(input);
  return make_.derivative(span, value, input);
}

bool Observations::may_be_state(const Expr* value) const {
  if (value == nullptr) return true;
  const auto* name = std::get_if<Reference>(&value->node);
  return name != nullptr && std::ranges::count(subject_.model->states, name->variable, &State::value) > 0;
}

const Expr* Observations::take_partial(Span span, const Expr* value, const Variable& state) {
  if (value == nullptr) return nullptr;
  if (value->uses.observed || value->uses.delay) {
    return report_.error(
        span, "misplaced",
        "a partial derivative cannot be of a delayed value, a peak, a record or saved values",
        "take it of the states as they are now");
  }
  add_once(subject_.model->partials_by, &state);
  return make_.partial(span, value, &state);
}

const Expr* Observations::call_delayed(const ast::Call& call, Span span, const Exprs& arguments) {
  const ast::Name name = call.function;
  if (!scopes_.is_in(BodyKind::model)) {
    return report_.error(name.span, "misplaced", "`delayed` stands only in a model",
                         "pass the delayed value in, as in `f(delayed(x, tau))`");
  }
  if (!report_.count_matches(name, arguments.size(), std::clamp<std::size_t>(arguments.size(), 2, 3)) ||
      std::ranges::count(arguments, nullptr) > 0)
    return nullptr;
  const auto span_of = [&](std::size_t argument) { return call.arguments[argument]->span; };
  if (!arguments[1]->type.is_scalar()) {
    return report_.error(span_of(1), "shape", "a delay is one number",
                         "for one each, write `[delayed(x[i], tau[i]) for i in 0..n]`");
  }
  Delayed delayed{.value = operations_.sized(arguments[0], span_of(0), "what is delayed"),
                  .lag = operations_.convert(arguments[1], {}, span_of(1), "a delay"),
                  .time = subject_.model->time};
  if (delayed.value == nullptr || delayed.lag == nullptr) return nullptr;
  if (arguments.size() == 3) {
    delayed.value = make_.promote(delayed.value, arguments[2]->type.kind);
    delayed.before =
        operations_.convert(arguments[2], delayed.value->type, span_of(2), "the value before `t0`");
    if (delayed.before == nullptr) return nullptr;
  }
  if (!find_what_is_delayed(delayed, span)) return nullptr;
  subject_.model->has_delays = true;
  for (const Variable* variable : delayed.states_and_vars) add_once(subject_.model->remembered, variable);
  return make_.delayed(span, std::move(delayed));
}

bool Observations::find_what_is_delayed(Delayed& delayed, Span span) {
  using enum Variable::Role;
  Uses uses = delayed.value->uses;
  if (delayed.before != nullptr) uses.include(delayed.before->uses);
  if (uses.slope || uses.noise || uses.partial || uses.derivative || uses.observed || uses.draw ||
      delayed.lag->uses.noise) {
    report_.error(span, "misplaced",
                  "only what follows from the states, the vars, `t` and the inputs can be delayed",
                  "that leaves out `x'`, noise, draws, `diff`, peaks, records and saved values");
    return false;
  }
  const Variable* local = nullptr;
  const std::function<bool(const Expr&)> take_in = [&](const Expr& part) {
    const auto* name = std::get_if<Reference>(&part.node);
    const Variable* read = name != nullptr ? name->variable : nullptr;
    if (read == nullptr) return true;
    if (read->role == state) add_once(delayed.states_and_vars, read);
    if (read->role == deferred && std::ranges::count(delayed.lets, read) == 0) {
      each_part({read->definition}, take_in);
      add_once(delayed.lets, read);
    }
    // A loop's index has no definition.
    if (read->role == assigned || (read->role == bound && read->definition != nullptr)) local = read;
    return true;
  };
  each_part({delayed.value, delayed.before}, take_in);
  if (local != nullptr) {
    report_.error(span, "misplaced", fmt::format("`{}` is the action's own, so it has no past", local->name),
                  "write its formula out here, or declare it at the model's top level");
  }
  return local == nullptr;
}

const Expr* Observations::call_peak(const ast::Call& call, Span span, const Exprs& arguments) {
  const ast::Name name = call.function;
  if (subject_.model == nullptr || !is_in_output()) {
    return report_.error(name.span, "misplaced",
                         fmt::format("`{}` stands only in a model's `output`", name.text),
                         "the largest element of an array is `max(x)`");
  }
  if (!report_.count_matches(name, arguments.size(), 1) || arguments[0] == nullptr) return nullptr;
  const Span of = call.arguments[0]->span;
  const Expr* value =
      operations_.convert(arguments[0], {Kind::real, arguments[0]->type.shape}, of, "what has a peak");
  if (value == nullptr) return nullptr;
  if (value->uses.observed || value->uses.derivative) {
    return report_.error(of, "misplaced",
                         "a peak cannot be of a derivative, a peak, a record or saved values",
                         "take it of states, `t` and params; `diff(peak(x), k)` is allowed");
  }
  if (value->type.size() > limits::peaks) {
    return report_.error(of, "limit", fmt::format("`{}` takes at most {} elements", name.text, limits::peaks),
                         "for the largest of them all, write `peak(max(x))`");
  }
  if (!scopes_.is_at_top_level()) {
    return report_.error(name.span, "misplaced", fmt::format("`{}` cannot stand inside a `for`", name.text),
                         fmt::format("it works element by element, so write `{}([... for ...])`", name.text));
  }
  const auto [peak, is_new] = subject_.peaks.try_emplace(sources_.text(of));
  if (is_new) {
    const auto observed = [&] {
      return make_.variable(name.text, span, Variable::Role::observed, value->type, value);
    };
    peak->second = subject_.model->peaks.emplace_back(Peak{observed(), observed()});
  }
  return make_.reference(name.text == "peak" ? peak->second.height : peak->second.time);
}

const Expr* Observations::read(ast::Name name, const Expr* value) {
  if (value == nullptr || !scopes_.is_in(BodyKind::model)) return value;
  if ((value->uses.observed || value->uses.derivative) && place_ == Place::elsewhere)
    return refuse_before_end(name.span);
  if (Record* record = record_of(*value)) record->is_read = true;
  const auto* reference = std::get_if<Reference>(&value->node);
  for (Saved& saved : subject_.model->saved) {
    if (reference != nullptr && reference->variable == saved.output) saved.is_read = true;
  }
  return value;
}

const Expr* Observations::read_slope(const Variable& derivative) {
  State& state = *std::ranges::find(subject_.model->states, &derivative, &State::derivative);
  if (state.slope == nullptr)
    state.slope =
        make_.variable(derivative.name + "'", derivative.span, Variable::Role::slope, derivative.type);
  return make_.reference(state.slope);
}

const Expr* Observations::read_count(ast::Name name, Span span, const Expr& value) {
  const Record* record = record_of(value);
  if (record == nullptr) {
    return report_.error(
        span, "type", fmt::format("`{}` is not a record, so it has no `count`", name.text),
        "a record is written `output hits[10] = t when x < 0`; an array's length is `len(x)`");
  }
  return place_ == Place::elsewhere ? refuse_before_end(span) : make_.reference(record->count);
}

Record* Observations::record_of(const Expr& value) const {
  const auto* reference = std::get_if<Reference>(&value.node);
  if (reference == nullptr || !value.uses.observed) return nullptr;
  for (Action& action : subject_.model->actions) {
    if (action.record && action.record->output == reference->variable) return &*action.record;
  }
  return nullptr;
}

std::nullptr_t Observations::refuse_before_end(Span span) {
  return report_.error(span, "misplaced",
                       fmt::format("`{}` is known only when the run has ended", sources_.text(span)),
                       "use it in later outputs; to remember something on the way, set a `var` in an action");
}

}  // namespace kernelc::dsl
