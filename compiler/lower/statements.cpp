#include <algorithm>
#include <utility>

#include "compiler/lower/evaluator.hpp"
#include "compiler/lower/views.hpp"

namespace kernelc::lower {
namespace {

template <class... Kinds>
bool contains(std::span<const dsl::Stmt> block) {
  return std::ranges::any_of(block, [](const dsl::Stmt& statement) {
    if (const auto* branch = std::get_if<dsl::If>(&statement.node))
      return contains<Kinds...>(branch->then_block) || contains<Kinds...>(branch->else_block);
    if (const auto* loop = std::get_if<dsl::For>(&statement.node)) return contains<Kinds...>(loop->body);
    if (const auto* loop = std::get_if<dsl::While>(&statement.node)) return contains<Kinds...>(loop->body);
    return (std::holds_alternative<Kinds>(statement.node) || ...);
  });
}

bool always_returns(const dsl::Block& block) {
  if (block.empty()) return false;
  const auto* branch = std::get_if<dsl::If>(&block.back().node);
  return branch != nullptr ? always_returns(branch->then_block) && always_returns(branch->else_block)
                           : std::holds_alternative<dsl::Return>(block.back().node);
}

bool returns_only(const dsl::Block& block, const dsl::Variable* variable) {
  return std::ranges::all_of(block, [&](const dsl::Stmt& statement) {
    if (const auto* branch = std::get_if<dsl::If>(&statement.node))
      return returns_only(branch->then_block, variable) && returns_only(branch->else_block, variable);
    if (const auto* loop = std::get_if<dsl::For>(&statement.node)) return returns_only(loop->body, variable);
    if (const auto* loop = std::get_if<dsl::While>(&statement.node))
      return returns_only(loop->body, variable);
    const auto* exit = std::get_if<dsl::Return>(&statement.node);
    const auto* name = exit != nullptr ? std::get_if<dsl::Reference>(&exit->value->node) : nullptr;
    return exit == nullptr || (name != nullptr && name->variable == variable);
  });
}

/// The `var` that every `return` gives, if there is one.
const dsl::Variable* named_result(const dsl::Function& function) {
  for (const dsl::Stmt& statement : function.body) {
    const auto* declaration = std::get_if<dsl::Declare>(&statement.node);
    if (declaration != nullptr && declaration->variable->role == dsl::Variable::Role::assigned &&
        declaration->variable->type == function.result && returns_only(function.body, declaration->variable))
      return declaration->variable;
  }
  return nullptr;
}

}  // namespace

void Evaluator::allow_jumps() {
  jumps_ = {.running = flow.add_slot(build_.boolean(true)), .returned = flow.add_slot(build_.boolean(false))};
}

void Evaluator::apart(dsl::Span span, const Flow::Action& action) {
  Value turns = Value::none;
  flow.inherit(flow.deferring_fault([&] { turns = flow.deferring_iterations(action); }));
  if (turns == build_.integer(0)) return;
  flow.add_iterations(turns);
  const Probes::Scope at = lowering_.probes.at_limit(span, Value::none, lowering_.while_iterations);
  flow.raise(build_(Op::less, lowering_.while_iterations, flow.iterations()), Status::max_steps,
             {span, "this does not end"});
}

Value Evaluator::call_apart(Lowering& lowering, Flow& flow, const dsl::Function& function,
                            const std::vector<Tensor>& arguments) {
  Environment constants{.depth = lowering.build.position().depth};
  Evaluator evaluator(lowering, constants);
  const Value result = evaluator.tensors.read(evaluator.call(function, arguments));
  flow.inherit(evaluator.flow.fault());
  return result;
}

Tensor Evaluator::call(const dsl::Function& function, const std::vector<Tensor>& arguments) {
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (function.parameters[i] != nullptr) bound_[function.parameters[i]] = arguments[i];
  }
  const Flow::Frame frame(flow);
  Jumps callers = std::move(jumps_);
  allow_jumps();
  const std::span leading = std::span(function.body).first(function.body.size() - 1);
  const auto* last = std::get_if<dsl::Return>(&function.body.back().node);
  Tensor result;
  if (last != nullptr && !contains<dsl::Return>(leading)) {
    execute(leading);
    result = evaluate(*last->value);
  } else {
    jumps_.result = tensors.allocate(lowering_.type_of(function.result.kind), function.result.shape);
    jumps_.named_result = jumps_.result.stored ? named_result(function) : nullptr;
    execute(function.body);
    result = tensors.freeze(jumps_.named_result != nullptr ? places_.at(jumps_.named_result) : jumps_.result);
  }
  jumps_ = std::move(callers);
  return result;
}

// After a jump that some samples may have taken, the statements up to the next one run under the condition
// that it was not. A declaration takes the rest of its block along, since that is its scope.
void Evaluator::execute(std::span<const dsl::Stmt> block) {
  const auto is_declaration = [](const dsl::Stmt& statement) {
    return std::holds_alternative<dsl::Declare>(statement.node);
  };
  while (!block.empty()) {
    std::size_t count = 1;
    if (!jumps_.running || flow[*jumps_.running] == build_.boolean(true)) {
      if (execute_as_fork(block)) return;
      std::visit([this](const auto& node) { this->execute_node(node); }, block[0].node);
    } else {
      while (count < block.size() && !contains<dsl::Jump, dsl::Return>(block.subspan(count - 1, 1))) ++count;
      if (std::ranges::any_of(block.first(count), is_declaration)) count = block.size();
      flow.branch(flow[*jumps_.running], [&] {
        flow[*jumps_.running] = build_.boolean(true);
        execute(block.first(count));
      });
    }
    block = block.subspan(count);
  }
}

// Flags would hide that each path sets a large result just once, and then its copies could not be dropped. So
// what follows an arm that returns becomes part of the other arm.
bool Evaluator::execute_as_fork(std::span<const dsl::Stmt> block) {
  const auto* fork = std::get_if<dsl::If>(&block[0].node);
  if (fork == nullptr || !jumps_.result.stored ||
      !(always_returns(fork->then_block) || always_returns(fork->else_block)))
    return false;
  const auto arm = [&](const dsl::Block& own) {
    execute(own);
    if (!always_returns(own)) execute(block.subspan(1));
  };
  const Value condition = scalar(*fork->condition);
  apart(fork->condition->span,
        [&] { flow.branch(condition, [&] { arm(fork->then_block); }, [&] { arm(fork->else_block); }); });
  return true;
}

void Evaluator::execute_node(const dsl::Declare& node) {
  const dsl::Variable& variable = *node.variable;
  if (variable.role == dsl::Variable::Role::assigned) {
    if (node.value->uses.draw) drawing_for_ = variable.name;
    const Elements initial = fused(*node.value);
    bind(variable, tensors.allocate(type_of(*node.value), variable.type.shape));
    tensors.assign(places_.at(&variable), initial);
    return tensors.label(tensors.contents(places_.at(&variable)), {variable.name, variable.span});
  }
  Tensor value;
  const Value fault =
      flow.deferring_fault([&] { value = tensors.snapshot(evaluate_for(variable, *node.value)); });
  if (variable.role == dsl::Variable::Role::deferred) {
    deferred_faults_[&variable] = fault;
  } else {
    flow.inherit(fault);
  }
  tensors.label(value, {variable.name, variable.span});
  bound_[&variable] = std::move(value);
}

// The whole value is worked out first, since it may read the elements that it replaces.
void Evaluator::execute_node(const dsl::Assign& node) {
  const Tensor value = tensors.snapshot(evaluate_for(*node.variable, *node.value));
  const Place place = places_.at(node.variable);
  if (node.subscripts.empty()) return tensors.assign(place, tensors.elements(value));
  const Elements where = locate(place.shape, node.subscripts, node.span);
  tensors.for_each(value.size(), [&](Value position) {
    const Value element = tensors.read(value, position);
    tensors.write(place, where(position), element);
  });
}

void Evaluator::execute_node(const dsl::Constraint& node) {
  const Elements value = fused(*node.value);
  const Value first = flow[residuals->count];
  tensors.for_each(node.value->type.size(), [&](Value position) {
    const Value element = value(position);
    const Value at = build_(Op::add, first, position);
    tensors.write(residuals->place, clamped(build_, at, build_.integer(residuals->place.size())), element);
  });
  flow[residuals->count] = build_(Op::add, first, build_.integer(node.value->type.size()));
}

void Evaluator::execute_node(const dsl::If& node) {
  const Value condition = scalar(*node.condition);
  apart(node.condition->span, [&] {
    flow.branch(condition, [&] { execute(node.then_block); }, [&] { execute(node.else_block); });
  });
}

void Evaluator::with_jumps(const dsl::Block& body, const std::function<void(Flow::Slot)>& loop) {
  const Flow::Slot go = flow.add_slot(build_.boolean(true));
  jumps_.loops.push_back(go);
  loop(go);
  jumps_.loops.pop_back();
  if (!contains<dsl::Return>(body) && jumps_.running) flow[jumps_.returned] = build_.boolean(false);
  if (jumps_.running) flow[*jumps_.running] = build_(Op::logical_not, flow[jumps_.returned]);
}

// A turn starts only if nothing has ended the loop or the function.
void Evaluator::execute_turn(const dsl::Block& body) {
  if (jumps_.running) {
    flow[*jumps_.running] = build_.boolean(true);
    flow[jumps_.returned] = build_.boolean(false);
  }
  execute(body);
}

void Evaluator::execute_node(const dsl::For& node) {
  with_jumps(node.body, [&](Flow::Slot go) {
    iterate(node.iteration, node.turns <= lowering_.most_copies, [&](Value) { execute_turn(node.body); }, go);
  });
}

void Evaluator::execute_node(const dsl::While& node) {
  with_jumps(node.body, [&](Flow::Slot go) {
    Value holds = Value::none;
    const auto turn = [&](Value) {
      holds = scalar(*node.condition);
      const auto count_and_run = [&] {
        if (lowering_.description.is_kernel) flow.add_iterations(build_.integer(1));
        execute_turn(node.body);
      };
      flow.branch(build_(Op::bit_and, holds, flow.is_sound()), count_and_run,
                  [&] { flow[go] = build_.boolean(false); });
    };
    apart(node.condition->span, [&] {
      // One more, for the test that ends it.
      flow.repeat(build_.integer(-1), lowering_.while_iterations, false, turn, go);
      const Probes::Scope at =
          lowering_.probes.at_limit(node.condition->span, holds, lowering_.while_iterations);
      flow.raise(flow[go], Status::max_steps, {node.condition->span, "this loop does not end"});
    });
  });
}

void Evaluator::schedule(const dsl::While& loop, const Flow::Action& after_turn) {
  with_jumps(loop.body, [&](Flow::Slot go) {
    const auto test = [&] {
      const Value holds = scalar(*loop.condition);
      const Value is_spent = build_(Op::less_equal, lowering_.while_iterations, flow.iterations());
      const Probes::Scope at =
          lowering_.probes.at_limit(loop.condition->span, holds, lowering_.while_iterations);
      flow.raise(build_(Op::bit_and, holds, is_spent), Status::max_steps,
                 {loop.condition->span, "this loop does not end"});
      flow[go] = build_(Op::bit_and, holds, flow.is_sound());
    };
    test();
    flow.steps(go, [&] {
      // No sample with a fault takes a step.
      flow.take_fault();
      flow.add_iterations(build_.integer(1));
      execute_turn(loop.body);
      after_turn();
      flow.branch(flow[go], test);
    });
  });
}

void Evaluator::execute_node(const dsl::Jump& node) {
  flow[*jumps_.running] = build_.boolean(false);
  if (node.leaves_loop) flow[jumps_.loops.back()] = build_.boolean(false);
}

void Evaluator::execute_node(const dsl::Return& node) {
  if (jumps_.named_result == nullptr) {
    const Elements value = fused(*node.value);
    const Place result = jumps_.result;
    tensors.assign(result, [&](Value position) { return build_.convert(value(position), result.type); });
  }
  flow[*jumps_.running] = build_.boolean(false);
  flow[jumps_.returned] = build_.boolean(true);
  for (const Flow::Slot go : jumps_.loops) flow[go] = build_.boolean(false);
}

void Evaluator::execute_node(const dsl::Stop& node) {
  if (node.failure)
    return flow.raise(build_.boolean(true), Status::invalid, {*node.failure, "this was reached", true});
  flow[*has_stopped] = build_.boolean(true);
}

}  // namespace kernelc::lower
