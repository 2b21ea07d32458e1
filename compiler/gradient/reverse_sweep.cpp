#include "compiler/gradient/reverse_sweep.hpp"

#include <algorithm>
#include <utility>

#include "compiler/gradient/pullback.hpp"

namespace kernelc::gradient {

using namespace ir;

ReverseSweep::ReverseSweep(const AdjointFlow& adjoints, const TapePlan& plan, ForwardSweep& forward,
                           Shares& shares, Builder& build, const Description& description, Device device)
    : adjoints_(adjoints),
      function_(adjoints.function),
      plan_(plan),
      forward_(forward),
      shares_(shares),
      build_(build),
      description_(description),
      device_(device),
      adjoint_of_(function_.map(Value::none)) {}

void ReverseSweep::add(Value old, Value adjoint) {
  if (!adjoints_.is_active(old) || (build_.known(adjoint) && build_.known(adjoint)->real() == 0)) return;
  adjoint_of_[old] = adjoint_of_[old] == Value::none ? adjoint : build_(Op::add, adjoint_of_[old], adjoint);
}

Values ReverseSweep::take(const Values& first, const Values& second) {
  Values taken;
  for (const Values* olds : {&first, &second}) {
    for (const Value old : *olds) {
      const Value adjoint = std::exchange(adjoint_of_[old], Value::none);
      taken.push_back(adjoint != Value::none ? adjoint : build_.real(function_[old].type, 0));
    }
  }
  return taken;
}

void ReverseSweep::give(const Values& first, const Values& second, const Values& adjoints) {
  // The second come first, so that a sum which is handed round a loop stays at the head of its chain.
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

void ReverseSweep::begin(Value steps) {
  clear_adjoints(nullptr);
  for (const BufferId old : plan_.left_for_finish(steps)) keep_between_steps(build_, forward_.buffer(old));
  // A checkpoint copies a buffer whole, though the sample may write only some of it.
  const Replay* replay = plan_.replay_of(steps);
  for (const BufferId old : replay != nullptr ? replay->carried_buffers : std::vector<BufferId>()) {
    const Buffer& buffer = function_.buffers[old];
    for_each(build_, build_.integer(buffer.size),
             [&](Term i) { build_.store(forward_.buffer(old), i, build_.constant(buffer.type, {})); });
  }
}

void ReverseSweep::reverse(const Region& region, Slot slot) {
  clear_adjoints(&region);
  for (std::size_t i = region.nodes.size(); i-- > 0;) {
    const Value old = region.nodes[i];
    if (!adjoints_.has_work(old)) continue;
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
  if (adjoint_of_[old] == Value::none) return;
  const Term adjoint(build_, std::exchange(adjoint_of_[old], Value::none));
  if (node.op == Op::load) {
    const BufferId buffer = adjoint_buffer(node.immediate);
    return build_.store(buffer, forward_[node[0]],
                        Term(build_, build_.load(buffer, forward_[node[0]])) + adjoint);
  }
  if (node.op == Op::wrt) shares_.add(old, node.immediate, {build_, forward_[node[1]]}, adjoint);
  for (const std::size_t operand : adjoints_.active_operands(old)) {
    add(node[operand], pull_back(build_, function_, old, operand, {adjoint, adjoints_.may_be_infinite(old)},
                                 [&](Value primal) { return forward_[primal]; }));
  }
}

void ReverseSweep::reverse_branch(Value old, Slot slot) {
  const Control& parts = function_.control(old);
  const Values inputs = adjoints_.active_inputs(old);
  Values results;
  std::ranges::copy_if(parts.results, back_inserter(results),
                       [&](Value result) { return adjoints_.is_active(result); });
  const Values after = take(results, inputs);
  const auto arm = [&](const Region& region) {
    Values yields;
    for (std::size_t i = 0; i < parts.results.size(); ++i) {
      if (adjoints_.is_active(parts.results[i])) yields.push_back(region.yields[i]);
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

ReverseSweep::Carried ReverseSweep::carried_by(Value loop) const {
  const Control& parts = function_.control(loop);
  Carried carried{.inputs = adjoints_.active_inputs(loop)};
  for (std::size_t i = 0; i < parts.parameters.size(); ++i) {
    if (!adjoints_.is_active(parts.parameters[i])) continue;
    carried.results.push_back(parts.results[i]);
    carried.yields.push_back(parts.body.yields[i]);
    carried.parameters.push_back(parts.parameters[i]);
    carried.initial.push_back(parts.initial[i]);
  }
  return carried;
}

Values ReverseSweep::reverse_iteration(Value loop, const Carried& carried, const Values& adjoints,
                                       Slot slot) {
  give(carried.yields, carried.inputs, adjoints);
  reverse(function_.control(loop).body, slot);
  return take(carried.parameters, carried.inputs);
}

void ReverseSweep::reverse_loop(Value old, Slot slot) {
  const Control& parts = function_.control(old);
  const Carried carried = carried_by(old);
  Values adjoints = take(carried.results, carried.inputs);
  const Term first(build_, forward_[function_[old][0]]);
  const Term end(build_, forward_[plan_.may_end_early(old) ? old : function_[old][1]]);
  const auto go_back = [&](const std::function<Slot(Term index)>& prepare) {
    adjoints = count_down(build_, greater(end - first, 0), adjoints, [&](Term turn, const Values& after) {
      const bool is_plain = build_.known(first) && build_.known(end);
      const Term index = is_plain ? first + turn : (first + turn).with(Op::stale);
      forward_.define({parts.index}, Values{index});
      return reverse_iteration(old, carried, after, prepare(index));
    });
  };
  const Replay* replay = plan_.replay_of(old);
  if (replay == nullptr) {
    go_back([&](Term index) {
      const Slot inner = forward_.slot_in(old, slot, index);
      forward_.recall(parts.body, parts.parameters, inner);
      return inner;
    });
  } else {
    forward_.while_replaying(old, slot, [&] {
      if (replay->order == Replay::Order::from_checkpoints) {
        adjoints = replay_with_checkpoints(old, carried, first, end, adjoints);
      } else if (replay->order == Replay::Order::forwards) {
        adjoints = replay_forwards(old, carried, first, end, adjoints);
      } else {
        go_back([&](Term /*index*/) {
          forward_.run(parts.body);
          return forward_.outermost();
        });
      }
    });
  }
  give(carried.initial, carried.inputs, adjoints);
}

ReverseSweep::ReplayedState ReverseSweep::replayed_state_of(Value loop) const {
  const Control& parts = function_.control(loop);
  ReplayedState state;
  for (std::size_t i = 0; i < parts.parameters.size(); ++i) {
    if (!plan_.replay_of(loop)->nodes.contains(parts.parameters[i])) continue;
    state.parameters.push_back(parts.parameters[i]);
    state.yields.push_back(parts.body.yields[i]);
    state.initial.push_back(forward_[parts.initial[i]]);
  }
  return state;
}

Values ReverseSweep::replay_forwards(Value loop, const Carried& carried, Term first, Term end,
                                     const Values& adjoints) {
  const Control& parts = function_.control(loop);
  const ReplayedState state = replayed_state_of(loop);
  const Values goes_on = {build_.boolean(true)};
  const auto adjoints_in = [&](const Values& all) {
    return Values(all.end() - std::ssize(adjoints), all.end());
  };
  const auto iteration = [&](Value index, const Values& all) {
    forward_.define({parts.index}, Values{build_(Op::stale, index)});
    forward_.define(state.parameters, std::span(all).subspan(1));
    forward_.run(parts.body);
    const Values next = joined(goes_on, forward_[state.yields]);
    return joined(next, reverse_iteration(loop, carried, adjoints_in(all), forward_.outermost()));
  };
  return adjoints_in(build_.loop(first, end, joined(joined(goes_on, state.initial), adjoints), iteration));
}

ReversibleLoop ReverseSweep::in_segments(Value loop, const Carried& carried, const Values& parameters,
                                         const Values& yields) {
  const Replay& replay = *plan_.replay_of(loop);
  const std::int64_t length = segment_length(replay.taped, device_);
  ReversibleLoop reversible{.length = length};
  for (const BufferId old : replay.carried_buffers) reversible.buffers.push_back(forward_.buffer(old));
  reversible.forward = [=, this](Term /*iteration*/, Term slot, const Values& state) {
    forward_.define(parameters, state);
    forward_.run_iteration(loop, forward_.enter_segment(loop, slot, length));
    return forward_[yields];
  };
  reversible.backward = [=, this](Term /*iteration*/, Term slot, const Values& after) {
    const Slot inner = forward_.enter_segment(loop, slot, length);
    forward_.recall(function_.control(loop).body, function_.control(loop).parameters, inner);
    Values before = reverse_iteration(loop, carried, after, inner);
    before.insert(before.end(), after.begin() + std::ssize(before), after.end());
    return before;
  };
  return reversible;
}

// The loop's end is known by now, and stands in for whatever told it to stop.
Values ReverseSweep::replay_with_checkpoints(Value loop, const Carried& carried, Term first, Term end,
                                             const Values& adjoints) {
  const Control& parts = function_.control(loop);
  const ReplayedState state = replayed_state_of(loop);
  const ReversibleLoop plain = in_segments(loop, carried, state.parameters, state.yields);
  const auto define_index = [&](Term iteration) {
    forward_.define({parts.index}, Values{(first + iteration).with(Op::stale)});
  };
  ReversibleLoop counted = plain;
  counted.state = joined({first < end}, state.initial);
  counted.adjoints = adjoints;
  counted.forward = [&](Term iteration, Term slot, const Values& values) {
    define_index(iteration);
    Values next = plain.forward(iteration, slot, {values.begin() + 1, values.end()});
    next.insert(next.begin(), first + iteration + 1 < end);
    return next;
  };
  counted.backward = [&](Term iteration, Term slot, const Values& after) {
    define_index(iteration);
    return plain.backward(iteration, slot, after);
  };
  counted.turn = [&](const Values&, const Values& at_end) {
    return ReversibleLoop::Turn{at_end, build_.boolean(true)};
  };
  return reverse_with_checkpoints(build_, counted);
}

// `is_undefined` is carried after the adjoints.
Value ReverseSweep::run_and_reverse(Value steps, const Region& finish,
                                    const std::function<Ending()>& read_ending) {
  const Control& parts = function_.control(steps);
  Carried carried = carried_by(steps);
  for (const Value input : adjoints_.active_inputs(finish)) {
    if (function_[input].op != Op::result || adjoints_.nesting.place(input) != adjoints_.nesting.place(steps))
      carried.inputs.push_back(input);
  }
  std::ranges::sort(carried.inputs);
  carried.inputs.erase(std::ranges::unique(carried.inputs).begin(), carried.inputs.end());

  ReversibleLoop reversible = in_segments(steps, carried, parts.parameters, parts.body.yields);
  reversible.state = forward_[parts.initial];
  reversible.adjoints = take(carried.results, carried.inputs);
  reversible.adjoints.push_back(build_.boolean(false));
  reversible.is_steps = true;
  reversible.turn = [&](const Values& state, const Values& /*zeros*/) {
    forward_.define(parts.results, state);
    forward_.run(finish);
    const Ending ending = read_ending();
    reverse(finish);
    Values adjoints = take(carried.results, carried.inputs);
    adjoints.push_back(ending.is_undefined);
    return ReversibleLoop::Turn{adjoints, !Term(build_, ending.has_failed)};
  };
  const Values adjoints = reverse_with_checkpoints(build_, reversible);
  give(carried.initial, carried.inputs, adjoints);
  return adjoints.back();
}

}  // namespace kernelc::gradient
