// `delayed`.
#include "compiler/lower/evaluator.hpp"
#include "compiler/lower/views.hpp"

namespace kernelc::lower {
namespace {

using ir::Term;

/// Reads the channels at one moment.
///
/// A delay that is short beside the step reads the step's own forecast. The state at hand is then a better
/// start than that, and only the change over the delay is taken from it. So the equations tend to ordinary
/// ones as the delay vanishes, and so does their Jacobian.
struct Recollection {
  Term operator()(Value channel, Term present) const {
    const auto read = [&](Term time, Value segment) {
      return Term(build, build.access(Op::past, time.type(), 0, time, segment, channel));
    };
    const Term then = read(moment.time, moment.segment);
    const Value forecast = build.integer(Past::forecast);
    // With no delay this is 0, but still has a derivative by the delay.
    const Term change = select(moment.time.is(now), read(moment.time, forecast), then) - read(now, forecast);
    return select(is_guess, present, select(is_brief, present + change, then));
  }

  ir::Builder& build;
  Past::Moment moment;
  Term now;
  Term is_brief;
  Term is_guess;
};

Value recall(const Recollection& past, std::int64_t first_channel, Value position, Value present) {
  ir::Builder& build = past.build;
  const ir::Type type = build.type(present);
  const Values parts = build.parts({&present, 1});
  const Term first =
      Term(build, position) * static_cast<double>(parts.size()) + static_cast<double>(first_channel);
  if (is_complex(type)) return build.pair(past(first, {build, parts[0]}), past(first + 1, {build, parts[1]}));
  if (type == ir::Type::boolean) return past(first, select({build, present}, past.now.like(1), 0)) > 0.5;
  const Term value = past(first, Term(build, present).to(past.now.type()));
  return type == ir::Type::i64 ? select(is_finite(value), value.with(Op::round), 0).to(type) : value;
}

}  // namespace

// Passing from one epoch to the next is a switch like any other, so steps land on it. Equal delays share one,
// outside any loop that they do not depend on.
Past::Moment Evaluator::look_back(Term time, dsl::Span span) {
  const auto known = environment_.moments.find(time);
  if (known != environment_.moments.end() && build_.is_open(known->second.scope)) return known->second;
  const Past& past = *lowering_.past;
  const Value argument = time;
  build_.at_depth(std::max(build_.depth_of({&argument, 1}), environment_.depth), [&] {
    const Term epoch(
        build_,
        lowering_.discontinuities.interval(
            build_.access(Op::epoch, ir::Type::i64, 0, time), time, past.newest_epoch() + 2,
            [&](Value which) { return past.breakpoint(lesser(Term(build_, which), past.newest_epoch())); },
            false, span));
    const Term segment(build_,
                       build_.access(Op::segment, ir::Type::i64, lowering_.past->add_site(), time, epoch));
    environment_.moments.insert_or_assign(time, Past::Moment{time, epoch, segment, build_.position()});
  });
  return environment_.moments.at(time);
}

Environment Evaluator::environment_at(const dsl::Delayed& node, const Past::Moment& moment, Term now) {
  const Past& past = *lowering_.past;
  const Term is_brief = Term(build_, build_.boolean(!environment_.is_past)) &&
                        now - moment.time <= past[Past::Mark::brief] && moment.epoch.is(past.newest_epoch());
  const Recollection recollection{build_, moment, now, is_brief || moment.time.is(now), past.is_guess()};
  Environment then{.outer = environment_.outer, .depth = build_.position().depth, .is_past = true};
  then.values[node.time] = tensors.scalar(
      node.before != nullptr ? moment.time : select(moment.epoch > 0, moment.time, past[Past::Mark::t0]));
  for (const dsl::Variable* variable : node.states_and_vars) {
    const Tensor present = value_of(*variable);
    const auto element = [recollection, present, first = past.first_channel(*variable),
                          &spills = lowering_.spills](Flow& reader, Value position) {
      return recall(recollection, first, position, Tensors(reader, spills).read(present, position));
    };
    if (present.size() <= lowering_.spills.largest_in_registers) {
      then.values[variable] =
          tensors.generate(present.type, present.shape, [&](Value i) { return element(flow, i); });
      continue;
    }
    // Only the elements that are read are looked up.
    View view;
    for (const std::int64_t extent : present.shape) view.extents.push_back(build_.integer(extent));
    view.element = [element, extents = view.extents](Flow& reader, const Values& indices) {
      ir::Builder& build = reader.build;
      Term position(build, build.integer(0));
      for (std::size_t axis = 0; axis < extents.size(); ++axis)
        position =
            position * Term(build, extents[axis]) + Term(build, clamped(build, indices[axis], extents[axis]));
      return element(reader, position);
    };
    then.values[variable] = as_tensor(present.type, present.shape, std::move(view));
  }
  return then;
}

Tensor Evaluator::evaluate_node(const dsl::Delayed& node, const dsl::Expr& expr) {
  const Past& past = *lowering_.past;
  const Term now(build_, tensors.read(value_of(*node.time)));
  const Term lag(build_, scalar(*node.lag));
  const Past::Moment moment = look_back(now - lag, expr.span);
  {
    const Value operand = lag;
    const Probes::Scope at = lowering_.probes.at(expr, {&node.lag, 1}, {&operand, 1});
    flow.raise(!(lag >= 0), Status::invalid, {expr.span, "a delay must be 0 or more"});
    const Term is_lost = (moment.epoch > 0 && moment.time < past[Past::Mark::oldest]) ||
                         past.newest_epoch() - moment.epoch >= static_cast<double>(past.capacity());
    flow.raise(is_lost, Past::lost, {expr.span, "this reaches back over more steps than a sample can keep"});
  }
  Environment then = environment_at(node, moment, now);
  Evaluator evaluator(lowering_, then);
  evaluator.bound_ = bound_;
  for (const dsl::Variable* let : node.lets) evaluator.execute_node(dsl::Declare{let, let->definition});
  const Place result = evaluator.tensors.allocate(type_of(expr), expr.type.shape);
  const auto take = [&](const dsl::Expr* value) {
    evaluator.tensors.assign(result, evaluator.fused(*value));
  };
  evaluator.flow.branch(
      node.before != nullptr ? Value{moment.epoch > 0} : build_.boolean(true), [&] { take(node.value); },
      [&] { take(node.before); });
  flow.inherit(evaluator.flow.fault());
  return evaluator.tensors.freeze(result);
}

}  // namespace kernelc::lower
