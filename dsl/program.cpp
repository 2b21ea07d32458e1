#include "dsl/program.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

namespace kernelc::dsl {

namespace {

bool follows_from_sizes(const Expr* value) {
  if (const auto* apply = std::get_if<Apply>(&value->node))
    return std::ranges::all_of(apply->operands, follows_from_sizes);
  if (const auto* reference = std::get_if<Reference>(&value->node))
    return reference->variable->role == Variable::Role::size;
  return value->constant() != nullptr || std::holds_alternative<Extent>(value->node);
}

Extremes extremes_of(const Expr* value) {
  if (const auto known = value->constant_int())
    return {static_cast<double>(*known), static_cast<double>(*known)};
  if (const auto* reference = std::get_if<Reference>(&value->node)) return reference->variable->extremes;
  const auto* apply = std::get_if<Apply>(&value->node);
  if (apply == nullptr || (apply->operation != Operation::add && apply->operation != Operation::subtract))
    return {};
  const Extremes a = extremes_of(apply->operands[0]);
  const Extremes b = extremes_of(apply->operands[1]);
  return apply->operation == Operation::add ? Extremes{a.least + b.least, a.most + b.most}
                                            : Extremes{a.least - b.most, a.most - b.least};
}

struct Parts {
  using List = std::vector<const Expr*>;

  List operator()(const Constant& /*node*/) const { return {}; }
  List operator()(const Reference& /*node*/) const { return {}; }
  List operator()(const Draw& /*node*/) const { return {}; }
  List operator()(const Apply& node) const { return node.operands; }
  List operator()(const Fill& node) const { return {node.value}; }
  List operator()(const Stack& node) const { return node.items; }
  List operator()(const Extent& node) const { return {node.array}; }
  List operator()(const Generate& node) const {
    return {node.iteration.first, node.iteration.end, node.term};
  }
  List operator()(const Reduce& node) const { return {node.array}; }
  List operator()(const Call& node) const { return node.arguments; }
  List operator()(const Prefilter& node) const { return {node.array}; }
  List operator()(const Interval& node) const { return {node.x, node.knots}; }
  List operator()(const Demand& node) const { return {node.condition, node.value}; }
  List operator()(const Derivative& node) const { return {node.value}; }
  List operator()(const With& node) const { return {node.value, node.body}; }
  List operator()(const ReduceTerms& node) const {
    return {node.iteration.first, node.iteration.end, node.filter, node.term};
  }
  List operator()(const Delayed& node) const {
    return node.before != nullptr ? List{node.value, node.lag, node.before} : List{node.value, node.lag};
  }

  List operator()(const Tabulate& node) const {
    List parts = node.call.arguments;
    parts.push_back(node.count);
    return parts;
  }
  List operator()(const Index& node) const {
    List parts = {node.array};
    for (const Subscript& subscript : node.subscripts) {
      parts.push_back(subscript.start);
      if (subscript.end != nullptr) parts.push_back(subscript.end);
    }
    return parts;
  }
};

}  // namespace

std::vector<const Expr*> parts_of(const Expr& expr) { return std::visit(Parts(), expr.node); }

bool Type::is_sized() const { return std::ranges::count(shape, unknown_extent) == 0; }

bool Type::has_rows() const {
  return !shape.empty() && shape[0] == unknown_extent && std::ranges::count(shape, unknown_extent) == 1;
}

std::int64_t Type::size() const { return is_sized() ? element_count(shape) : Uses::countless; }

std::string to_string(const Type& type) {
  constexpr std::array kinds = {"bool", "int", "real", "complex"};
  const char* kind = kinds.at(static_cast<std::size_t>(type.kind));
  std::vector<std::string> extents;
  for (const std::int64_t extent : type.shape)
    extents.push_back(extent == unknown_extent ? "?" : std::to_string(extent));
  return type.is_scalar() ? kind : fmt::format("{}[{}]", kind, fmt::join(extents, ", "));
}

std::string element_name(const Variable& variable, std::int64_t element) {
  std::string subscripts;
  for (std::size_t axis = variable.type.shape.size(); axis-- > 0;) {
    subscripts.insert(0, fmt::format("{}{}", axis > 0 ? ", " : "", element % variable.type.shape[axis]));
    element /= variable.type.shape[axis];
  }
  return subscripts.empty() ? variable.name : fmt::format("{}[{}]", variable.name, subscripts);
}

void Uses::include(const Uses& other) {
  solution |= other.solution;
  slope |= other.slope;
  observed |= other.observed;
  derivative |= other.derivative;
  partial |= other.partial;
  noise |= other.noise;
  delay |= other.delay;
  draw |= other.draw;
  open_loop |= other.open_loop;
  turns = std::max(turns, other.turns);
  depth = std::max(depth, other.depth + 1);
}

std::optional<std::int64_t> Expr::constant_int() const {
  if (constant() == nullptr || !type.is_scalar()) return std::nullopt;
  return constant()->elements[0].to_int();
}

bool Iteration::is_open() const { return !follows_from_sizes(first) || !follows_from_sizes(end); }

Extremes Iteration::extremes_of_index() const {
  return {extremes_of(first).least, extremes_of(end).most - 1};
}

std::int64_t Iteration::turns(std::int64_t body_turns) const {
  const Extremes extremes = extremes_of_index();
  const double count = extremes.most - extremes.least + 1;
  return static_cast<std::int64_t>(
      std::clamp(count * static_cast<double>(body_turns), 1.0, double{Uses::countless}));
}

bool Model::reads_slopes() const {
  return std::ranges::any_of(states, [](const State& state) { return state.slope != nullptr; });
}

std::int64_t Model::noise_size() const {
  std::int64_t size = 0;
  for (const Variable* noise : noises) size += noise->type.size();
  return size;
}

std::int64_t Model::state_size() const {
  std::int64_t size = 0;
  for (const State& state : states) size += state.value->type.size();
  return size;
}

}  // namespace kernelc::dsl
