#include "compiler/ir/builder.hpp"

#include <algorithm>
#include <utility>

#include "compiler/ir/evaluate.hpp"

namespace kernelc::ir {
namespace {

// A request for a node that folds away, or is there already, takes time too.
constexpr std::size_t most_requests = 25 * most_nodes;

bool selects_by_less(const Function& function, const Node& select, std::size_t lesser, std::size_t greater) {
  const Node& test = function[select[0]];
  return test.op == Op::less && test[0] == select[lesser] && test[1] == select[greater];
}
bool is_lesser(const Function& function, const Node& select) {
  return selects_by_less(function, select, 1, 2);
}
bool is_greater(const Function& function, const Node& select) {
  return selects_by_less(function, select, 2, 1);
}

}  // namespace

Function Builder::finish() {
  function_.body = std::move(open_.front().region);
  return std::move(function_);
}

Value Builder::label(Value value, const Label& label) {
  if (!known(value) && function_.labels[value].name.empty()) function_.labels[value] = label;
  return value;
}

Value Builder::constant(Type type, Scalar value) {
  if (is_complex(type)) return convert(constant(part_type(type), value), type);
  return add({.type = type, .immediate = value.bits});
}

Value Builder::convert(Value value, Type to) {
  if (type(value) == to) return value;
  if (!is_complex(to)) return add({Op::convert, to, {value, Value::none, Value::none}});
  const Value re = convert(value, part_type(to));
  return pair(re, like(re, 0));
}

Values Builder::parts(std::span<const Value> values) const {
  Values all;
  for (const Value value : values) {
    const Node node = (*this)[value];
    if (node.op == Op::pair) {
      all.insert(all.end(), {node[0], node[1]});
    } else {
      all.push_back(value);
    }
  }
  return all;
}

Values Builder::paired(std::span<const Value> parts, std::span<const Value> model) {
  Values values;
  for (const Value original : model) {
    const bool is_pair = is_complex(type(original));
    values.push_back(is_pair ? pair(parts[0], parts[1]) : parts[0]);
    parts = parts.subspan(is_pair ? 2 : 1);
  }
  return values;
}

Value Builder::like(Value model, double value) {
  return is_real(type(model)) ? real(type(model), value)
                              : constant(type(model), {static_cast<std::int64_t>(value)});
}

Value Builder::operator()(Op op, Value a, Value b, Value c) {
  if (op == Op::select && is_complex(type(b))) {
    const Value re = select(a, (*this)[b][0], (*this)[c][0]);
    return pair(re, select(a, (*this)[b][1], (*this)[c][1]));
  }
  const bool compares = op >= Op::less && op <= Op::not_equal;
  return add({op, compares ? Type::boolean : type(op == Op::select ? b : a), {a, b, c}});
}

Value Builder::maths(dsl::Maths function, Value a, Value b) {
  return add({Op::maths, type(a), {a, b, Value::none}, static_cast<std::int64_t>(function)});
}

BufferId Builder::add_buffer(Buffer buffer) {
  function_.buffers.push_back(std::move(buffer));
  return std::ssize(function_.buffers) - 1;
}

BufferId Builder::add_table(std::span<const std::int64_t> numbers) {
  Buffer table{Type::i64, std::ssize(numbers)};
  for (const std::int64_t number : numbers) table.contents.push_back({number});
  return add_buffer(std::move(table));
}

Value Builder::load(BufferId buffer, Value element) {
  const Buffer& from = function_.buffers[buffer];
  return access(from.contents.empty() ? Op::load : Op::table, from.type, buffer, element);
}

bool Builder::is_open(Position position) const {
  return position.depth < open_.size() && open_[position.depth].serial == position.serial;
}

std::size_t Builder::depth_of(std::span<const Value> values) const {
  std::size_t depth = 0;
  for (const Value value : values) depth = std::max(depth, facts_[value].position.depth);
  return depth;
}

void Builder::at_depth(std::size_t depth, const std::function<void()>& build) {
  const auto inner = open_.begin() + static_cast<std::ptrdiff_t>(depth) + 1;
  std::vector<OpenRegion> suspended(std::make_move_iterator(inner), std::make_move_iterator(open_.end()));
  open_.resize(depth + 1);
  build();
  std::ranges::move(suspended, std::back_inserter(open_));
}

Value Builder::create(const Node& node, std::size_t depth) {
  if (function_.nodes.size() == most_nodes) throw TooLarge();
  facts_.push_back({{depth, open_[depth].serial}, range_of(node), ceiling_of(node), is_fixed(node)});
  function_.labels.push_back({});
  if (keeps_origins_) function_.origins.push_back(origin);
  return function_.nodes.push_back(node);
}

Value Builder::add(Node node) {
  if (++requests_ > most_requests) throw TooLarge();
  const OpInfo op = info(node.op);
  std::size_t depth = open_.size() - 1;
  Value* same = nullptr;
  if (op.is_pure) {
    const auto rank = [&](Value operand) { return std::pair(known(operand).has_value(), operand); };
    if (op.commutes && rank(node[1]) < rank(node[0])) std::swap(node.slots[0], node.slots[1]);
    if (const std::optional<Value> folded = fold(node)) return *folded;
    same = &numbering_.latest(node, function_.nodes);
    if (*same != Value::none && is_open(facts_[*same].position)) return *same;
    // What is differentiated must stay in the region that is captured for that.
    if (node.op != Op::vary) depth = depth_of(node.operands());
    const bool stays_near = node.op != Op::pair && !is_fixed(node);
    while (stays_near && depth + 1 < open_.size() && !open_[depth + 1].is_loop) ++depth;
  }
  const Value value = create(node, depth);
  if (same != nullptr) *same = value;
  if (node.op != Op::constant && node.op != Op::pair) open_[depth].region.nodes.push_back(value);
  return value;
}

std::optional<Value> Builder::fold(const Node& node) {
  if (node.op == Op::table && known(node[0])) {
    return constant(node.type, function_.buffers[node.immediate].contents.at(known(node[0])->bits));
  }
  if (!can_evaluate(node.op)) return std::nullopt;
  if (std::ranges::all_of(node.operands(), [&](Value operand) { return known(operand).has_value(); })) {
    std::array<Scalar, 3> operands{};
    std::ranges::transform(node.operands(), operands.begin(), [&](Value operand) { return *known(operand); });
    // The family that every CPU runs, so that a module does not depend on where it was compiled.
    return constant(node.type, evaluate(function_, node, operands, MathsFamily::without_fma));
  }
  if (type(node[0]) == Type::i64 && node.type == Type::boolean) {
    if (const std::optional<bool> outcome = compare(node.op, range(node[0]), range(node[1])))
      return boolean(*outcome);
    if (node[0] == node[1]) return boolean(node.op == Op::equal || node.op == Op::less_equal);
    if ((node.op == Op::less || node.op == Op::less_equal) &&
        is_below(node[0], node.op == Op::less ? 1 : 0, node[1]))
      return boolean(true);
  }
  return is_real(type(node[0])) ? std::nullopt : fold_identity(node);
}

// Identities of bools and ints. Those of reals are few, and belong to `simplify`.
std::optional<Value> Builder::fold_identity(const Node& node) {
  const auto is = [&](std::size_t operand, std::int64_t value) {
    return known(node[operand]) && known(node[operand])->bits == value;
  };
  const bool on_bools = node.type == Type::boolean;
  switch (node.op) {
    case Op::select:
      if (known(node[0]) || node[1] == node[2]) return node[is(0, 0) ? 2 : 1];
      if ((*this)[node[0]].op == Op::logical_not) return select((*this)[node[0]][0], node[2], node[1]);
      if (on_bools && is(2, 0)) return (*this)(Op::bit_and, node[0], node[1]);
      if (on_bools && is(1, 1)) return (*this)(Op::bit_or, node[0], node[2]);
      if (on_bools && is(1, 0)) return (*this)(Op::bit_and, (*this)(Op::logical_not, node[0]), node[2]);
      break;
    case Op::logical_not:
      if ((*this)[node[0]].op == Op::logical_not) return (*this)[node[0]][0];
      break;
    case Op::bit_and:
    case Op::bit_or:
      if (node[0] == node[1]) return node[0];
      if (on_bools && known(node[1])) return node[is(1, node.op == Op::bit_and ? 1 : 0) ? 0 : 1];
      break;
    case Op::add:
    case Op::subtract:
      if (is(1, 0)) return node[0];
      // One spelling for each offset, so that `n - 1 + 1` is `n`.
      if (known(node[1]) && (node.op == Op::subtract || as_offset(node[0]).amount != 0)) {
        const Offset inner = as_offset(node[0]);
        return (*this)(Op::add, inner.base, (*this)(node.op, integer(inner.amount), node[1]));
      }
      break;
    case Op::multiply:
    case Op::divide:
      if (is(1, 1)) return node[0];
      break;
    default: break;
  }
  return std::nullopt;
}

IntRange Builder::range_of(const Node& node) const {
  if (node.type != Type::i64) return {};
  if (node.op == Op::constant) return {node.immediate, node.immediate};
  if (node.op == Op::extent || node.op == Op::interval) return {0, largest_extent};
  if (node.op == Op::lane_index) {
    const std::optional<IntRange> reach = exact_range(Op::multiply, range(node[1]), {0, node.immediate - 1});
    return exact_range(Op::add, range(node[0]), reach.value_or(IntRange{})).value_or(IntRange{});
  }
  if (node.op == Op::bit_and && range(node[1]).least >= 0) return {0, range(node[1]).most};
  if (node.op == Op::select) {
    const IntRange a = range(node[1]);
    const IntRange b = range(node[2]);
    if (is_lesser(function_, node)) return {std::min(a.least, b.least), std::min(a.most, b.most)};
    if (is_greater(function_, node)) return {std::max(a.least, b.least), std::max(a.most, b.most)};
    return hull(a, b);
  }
  if (node.op == Op::negate) return exact_range(Op::subtract, {0, 0}, range(node[0])).value_or(IntRange{});
  if (node.operands().size() != 2) return {};
  return exact_range(node.op, range(node[0]), range(node[1])).value_or(IntRange{});
}

Builder::Offset Builder::as_offset(Value value) const {
  const Node node = (*this)[value];
  if (node.op != Op::add || !known(node[1]) || !exact_range(Op::add, range(node[0]), range(node[1])))
    return {value};
  return {node[0], known(node[1])->bits};
}

Builder::Offset Builder::ceiling_of(const Node& node) const {
  if (node.type != Type::i64 || node.op != Op::select || !is_lesser(function_, node)) return {};
  return as_offset(node[is_fixed(node[1]) && !known(node[1]) ? 1 : 2]);
}

bool Builder::is_below(Value a, std::int64_t gap, Value b) const {
  const Offset limit = as_offset(b);
  for (Offset bound = as_offset(a); bound.base != Value::none; bound = facts_[bound.base].ceiling) {
    if (__builtin_add_overflow(gap, bound.amount, &gap)) return false;
    if (bound.base == limit.base) return gap <= limit.amount;
  }
  return false;
}

bool Builder::is_fixed(const Node& node) const {
  if (node.op == Op::constant || node.op == Op::extent) return true;
  return info(node.op).is_pure && !node.operands().empty() && node.op != Op::vary &&
         node.op != Op::derivative &&
         std::ranges::all_of(node.operands(), [&](Value operand) { return is_fixed(operand); });
}

Region Builder::build_region(bool is_loop, const Arm& build) {
  open_.push_back({{}, ++regions_opened_, is_loop});
  Values yields = build();
  Region region{std::move(open_.back().region.nodes), std::move(yields)};
  open_.pop_back();
  return region;
}

Function Builder::capture(bool hoists, const Arm& build) {
  Region region = build_region(hoists, build);
  Function copy = function_;
  copy.body = std::move(region);
  return copy;
}

void Builder::append(Node node, Control control) {
  node.immediate = std::ssize(function_.controls);
  function_.controls.push_back(std::move(control));
  add(node);
}

Values Builder::branch(Value condition, const Arm& chosen, const Arm& otherwise) {
  if (known(condition)) return known(condition)->bits != 0 ? chosen() : otherwise();
  Control control{.body = build_region(false, chosen), .otherwise = build_region(false, otherwise)};
  const Values first = std::exchange(control.body.yields, {});
  const Values second = std::exchange(control.otherwise.yields, {});
  const bool is_empty = control.body.nodes.empty() && control.otherwise.nodes.empty();
  Values results;
  for (std::size_t i = 0; i < first.size(); ++i) {
    if (is_empty || first[i] == second[i]) {
      results.push_back(select(condition, first[i], second[i]));
      continue;
    }
    results.push_back(create({Op::result, type(first[i])}, open_.size() - 1));
    facts_[results.back()].range = hull(range(first[i]), range(second[i]));
    control.results.push_back(results.back());
    control.body.yields.push_back(first[i]);
    control.otherwise.yields.push_back(second[i]);
  }
  if (!is_empty) append({Op::branch, Type::none, {condition, Value::none, Value::none}}, std::move(control));
  return results;
}

Values Builder::loop(Value first, Value end, const Values& initial, const LoopBody& iteration) {
  if (compare(Op::less, range(first), range(end)) == false || initial[0] == boolean(false)) return initial;
  return repeat({Op::loop, Type::none, {first, end, Value::none}}, initial, iteration);
}

Values Builder::steps(const Values& initial, const LoopBody& iteration) {
  return repeat({Op::steps}, initial, iteration);
}

Values Builder::repeat(Node node, const Values& initial, const LoopBody& iteration) {
  Control control{.initial = initial};
  control.body = build_region(true, [&] {
    const auto parameter = [&](Type type) { return create({Op::parameter, type}, open_.size() - 1); };
    if (node.op == Op::loop) {
      control.index = parameter(Type::i64);
      facts_[control.index].range = {range(node[0]).least, range(node[1]).most - 1};
      const Offset end = as_offset(node[1]);
      if (end.amount != IntRange{}.least) facts_[control.index].ceiling = {end.base, end.amount - 1};
    }
    for (const Value value : initial)
      control.parameters.push_back(label(parameter(type(value)), Label(function_.labels[value])));
    return iteration(control.index, control.parameters);
  });
  Values results;
  for (std::size_t i = 0; i < initial.size(); ++i) {
    control.results.push_back(create({Op::result, type(initial[i])}, open_.size() - 1));
    results.push_back(control.is_invariant(i) ? initial[i] : control.results.back());
  }
  append(node, std::move(control));
  return results;
}

}  // namespace kernelc::ir
