#include "compiler/gradient/reverse_sweep.hpp"

#include <algorithm>
#include <utility>

#include "compiler/gradient/pullback.hpp"

namespace kernelc::gradient {

using namespace ir;

ReverseSweep::ReverseSweep(const AdjointFlow& adjoints, const TapePlan& plan, ForwardSweep& forward,
                           Shares& shares, Builder& build, const Description& description)
    : flow_(adjoints),
      function_(adjoints.function),
      plan_(plan),
      forward_(forward),
      shares_(shares),
      build_(build),
      description_(description),
      adjoints_(function_.map(Value::none)) {}

void ReverseSweep::add(Value old, Value adjoint) {
  if (!flow_.is_active(old) || (build_.known(adjoint) && build_.known(adjoint)->real() == 0)) return;
  adjoints_[old] = adjoints_[old] == Value::none ? adjoint : build_(Op::add, adjoints_[old], adjoint);
}

Values ReverseSweep::take(const Values& first, const Values& second) {
  Values taken;
  for (const Values* olds : {&first, &second}) {
    for (const Value old : *olds) {
      const Value adjoint = std::exchange(adjoints_[old], Value::none);
      taken.push_back(adjoint != Value::none ? adjoint : build_.real(function_[old].type, 0));
    }
  }
  return taken;
}

void ReverseSweep::give(const Values& first, const Values& second, const Values& adjoints) {
  // The second are distinct, and mostly get a sum that has come a long way.
  for (std::size_t i = 0; i < second.size(); ++i) add(second[i], adjoints[first.size() + i]);
  for (std::size_t i = 0; i < first.size(); ++i) add(first[i], adjoints[i]);
}

BufferId ReverseSweep::adjoint_buffer(BufferId old) {
  const auto [found, is_new] = buffers_.try_emplace(old);
  if (is_new) found->second = build_.add_buffer(function_.buffers[old]);
  return found->second;
}

void ReverseSweep::clear_adjoints(const Region* region) {
  for (const BufferId old : plan_.cleared_in(region)) {
    const Buffer& buffer = function_.buffers[old];
    Term count(build_, build_.integer(buffer.size));
    Term first = count.like(0);
    if (buffer.rows) {
      const OwnRows rows(build_, description_, *buffer.rows);
      if (rows.is_ragged) first = rows.first * count;
      count = rows.count * count;
    }
    for_each(build_, count,
             [&](Term i) { build_.store(adjoint_buffer(old), first + i, build_.real(buffer.type, 0)); });
  }
}

void ReverseSweep::reverse(const Region& region, Slot slot) {
  clear_adjoints(&region);
  for (std::size_t i = region.nodes.size(); i-- > 0;) {
    const Value old = region.nodes[i];
    if (!flow_.has_work(old)) continue;
    if (!is_control(function_[old].op)) {
      reverse_node(old);
    } else {
      function_[old].op == Op::branch ? reverse_branch(old, slot) : reverse_loop(old, slot);
    }
  }
}

void ReverseSweep::reverse_node(Value old) {
  const Node& node = function_[old];
  if (node.op == Op::objective) return add(node[0], forward_[node[1]]);
  if (node.op == Op::store) {
    const Term adjoint(build_, build_.load(adjoint_buffer(node.immediate), forward_[node[0]]));
    const Term where(build_, forward_[node[2]]);
    build_.access(Op::store, Type::none, adjoint_buffer(node.immediate), forward_[node[0]], adjoint.like(0),
                  where);
    return add(node[1], select(where, adjoint, 0));
  }
  if (adjoints_[old] == Value::none) return;
  const Term adjoint(build_, std::exchange(adjoints_[old], Value::none));
  if (node.op == Op::load) {
    const BufferId buffer = adjoint_buffer(node.immediate);
    return build_.store(buffer, forward_[node[0]],
                        Term(build_, build_.load(buffer, forward_[node[0]])) + adjoint);
  }
  if (node.op == Op::wrt) shares_.add(node.immediate, {build_, forward_[node[1]]}, adjoint);
  for (const std::size_t operand : flow_.active_operands(old)) {
    add(node[operand], pull_back(build_, function_, old, operand, {adjoint, flow_.may_be_infinite(old)},
                                 [&](Value primal) { return forward_[primal]; }));
  }
}

void ReverseSweep::reverse_branch(Value old, Slot slot) {
  const Control& parts = function_.control(old);
  const Values inputs = flow_.active_inputs(old);
  Values results;
  std::ranges::copy_if(parts.results, back_inserter(results),
                       [&](Value result) { return flow_.is_active(result); });
  const Values after = take(results, inputs);
  const auto arm = [&](const Region& region) {
    Values yields;
    for (std::size_t i = 0; i < parts.results.size(); ++i) {
      if (flow_.is_active(parts.results[i])) yields.push_back(region.yields[i]);
    }
    give(yields, inputs, after);
    forward_.recall(region, {}, slot);
    reverse(region, slot);
    return take(inputs);
  };
  give({}, inputs,
       build_.branch(
           forward_[function_[old][0]], [&] { return arm(parts.body); },
           [&] { return arm(parts.otherwise); }));
}

ReverseSweep::Thread ReverseSweep::thread_of(Value loop) const {
  const Control& parts = function_.control(loop);
  Thread thread{.inputs = flow_.active_inputs(loop)};
  for (std::size_t i = 0; i < parts.parameters.size(); ++i) {
    if (!flow_.is_active(parts.parameters[i])) continue;
    thread.results.push_back(parts.results[i]);
    thread.yields.push_back(parts.body.yields[i]);
    thread.parameters.push_back(parts.parameters[i]);
    thread.initial.push_back(parts.initial[i]);
  }
  return thread;
}

Values ReverseSweep::reverse_iteration(Value loop, const Thread& thread, const Values& adjoints, Slot slot) {
  give(thread.yields, thread.inputs, adjoints);
  reverse(function_.control(loop).body, slot);
  return take(thread.parameters, thread.inputs);
}

Values ReverseSweep::repeat_backwards(Value first, Value end, const Values& adjoints,
                                      const std::function<Values(Term index, const Values&)>& iteration) {
  const auto going_on = [&](Values values) {
    values.insert(values.begin(), build_.boolean(true));
    return values;
  };
  const Term from(build_, first);
  const Term to(build_, end);
  const Values results = build_.loop(
      from.like(0), select(from < to, to - from, 0), going_on(adjoints), [&](Value done, const Values& all) {
        const Term index = to - 1 - Term(build_, done);
        const bool is_plain = build_.known(first) && build_.known(end);
        return going_on(iteration(is_plain ? index : index.with(Op::stale), {all.begin() + 1, all.end()}));
      });
  return {results.begin() + 1, results.end()};
}

void ReverseSweep::reverse_loop(Value old, Slot slot) {
  const Control& parts = function_.control(old);
  const Thread thread = thread_of(old);
  Values adjoints = take(thread.results, thread.inputs);
  const Value first = forward_[function_[old][0]];
  const Value end = forward_[function_[old][1]];
  const Value reached = plan_.may_end_early(old) ? forward_[old] : end;
  const Replay* replay = plan_.replay_of(old);
  if (replay == nullptr) {
    // Lanes that ended at different indices still share one.
    adjoints = repeat_backwards(first, end, adjoints, [&](Term index, const Values& after) {
      const auto step_back = [&] {
        forward_.define({parts.index}, {{Value(index)}});
        const Slot inner = forward_.slot_in(old, slot, index);
        forward_.recall(parts.body, parts.parameters, inner);
        return reverse_iteration(old, thread, after, inner);
      };
      return reached == end ? step_back()
                            : build_.branch(index < Term(build_, reached), step_back, [&] { return after; });
    });
  } else if (replay->needs_checkpoints()) {
    forward_.while_replaying(old, slot, [&] { adjoints = replay_with_checkpoints(old, thread, adjoints); });
  } else {
    forward_.while_replaying(old, slot, [&] {
      adjoints = repeat_backwards(first, reached, adjoints, [&](Term index, const Values& after) {
        forward_.define({parts.index}, {{Value(index)}});
        forward_.run(parts.body);
        return reverse_iteration(old, thread, after, forward_.outermost());
      });
    });
  }
  give(thread.initial, thread.inputs, adjoints);
}

Carried ReverseSweep::iterate(Value loop, const Thread& thread, const Values& yields, const Values& adjoints,
                              Term is_reversing) {
  forward_.run(function_.control(loop).body);
  Values state = forward_[yields];
  const auto step_back = [&] {
    Values before = reverse_iteration(loop, thread, adjoints, forward_.outermost());
    before.insert(before.end(), adjoints.begin() + std::ssize(before), adjoints.end());
    return before;
  };
  return {std::move(state), build_.branch(is_reversing, step_back, [&] { return adjoints; })};
}

Values ReverseSweep::replay_with_checkpoints(Value loop, const Thread& thread, const Values& adjoints) {
  const Control& parts = function_.control(loop);
  const Replay& replay = *plan_.replay_of(loop);
  const Term first(build_, forward_[function_[loop][0]]);
  const Term end(build_, forward_[plan_.may_end_early(loop) ? loop : function_[loop][1]]);
  ReversibleLoop reversible{.initial = {{first < end}, adjoints}};
  Values parameters;
  Values yields;
  for (std::size_t i = 0; i < parts.parameters.size(); ++i) {
    if (!replay.nodes.contains(parts.parameters[i])) continue;
    reversible.initial.state.push_back(forward_[parts.initial[i]]);
    parameters.push_back(parts.parameters[i]);
    yields.push_back(parts.body.yields[i]);
  }
  for (const BufferId old : replay.carried_buffers) reversible.buffers.push_back(forward_.buffer(old));
  reversible.iterate = [&](Term iteration, const Carried& carried, Term is_reversing) {
    const Term index = (first + iteration).with(Op::stale);
    forward_.define({parts.index}, {{Value(index)}});
    forward_.define(parameters, std::span(carried.state).subspan(1));
    Carried next = iterate(loop, thread, yields, carried.adjoints, is_reversing);
    next.state.insert(next.state.begin(), index + 1 < end);
    return next;
  };
  reversible.turn = [&](const Carried& carried) {
    return ReversibleLoop::Turn{carried.adjoints, build_.boolean(true)};
  };
  return reverse_with_checkpoints(build_, reversible);
}

// `is_undefined` is carried after the adjoints.
Value ReverseSweep::run_and_reverse(Value steps, const Region& finish,
                                    const std::function<Ending()>& read_ending) {
  const Control& parts = function_.control(steps);
  Thread thread = thread_of(steps);
  for (const Value input : flow_.active_inputs(finish)) {
    if (function_[input].op != Op::result || flow_.nesting.place(input) != flow_.nesting.place(steps))
      thread.inputs.push_back(input);
  }
  std::ranges::sort(thread.inputs);
  thread.inputs.erase(std::ranges::unique(thread.inputs).begin(), thread.inputs.end());

  ReversibleLoop reversible{.initial = {forward_[parts.initial], take(thread.results, thread.inputs)},
                            .buffers = plan_.replay_of(steps)->carried_buffers,
                            .is_steps = true};
  reversible.initial.adjoints.push_back(build_.boolean(false));
  reversible.iterate = [&](Term /*iteration*/, const Carried& carried, Term is_reversing) {
    forward_.define(parts.parameters, carried.state);
    return iterate(steps, thread, parts.body.yields, carried.adjoints, is_reversing);
  };
  reversible.turn = [&](const Carried& carried) {
    forward_.define(parts.results, carried.state);
    forward_.run(finish);
    const Ending ending = read_ending();
    reverse(finish);
    Values adjoints = take(thread.results, thread.inputs);
    adjoints.push_back(ending.is_undefined);
    return ReversibleLoop::Turn{adjoints, !Term(build_, ending.has_failed)};
  };
  const Values adjoints = reverse_with_checkpoints(build_, reversible);
  give(thread.initial, thread.inputs, adjoints);
  return adjoints.back();
}

}  // namespace kernelc::gradient
