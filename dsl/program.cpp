#include "dsl/program.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace kernelc::dsl {

std::string to_string(const Type& type) {
  const char* kind = "real";
  if (type.kind != Kind::real) kind = type.kind == Kind::integer ? "int" : "bool";
  return type.is_scalar() ? kind : fmt::format("{}[{}]", kind, fmt::join(type.shape, ", "));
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
  draw |= other.draw;
  open_loop |= other.open_loop;
  turns = std::max(turns, other.turns);
  depth = std::max(depth, other.depth + 1);
}

std::optional<std::int64_t> Expr::constant_int() const {
  if (constant() == nullptr || !type.is_scalar()) return std::nullopt;
  return constant()->elements[0].to_int();
}

std::int64_t Iteration::turns(std::int64_t body_turns) const {
  if (!first->constant_int() || !end->constant_int()) return Uses::countless;
  const double count =
      static_cast<double>(*end->constant_int()) - static_cast<double>(*first->constant_int());
  return static_cast<std::int64_t>(
      std::clamp(count * static_cast<double>(body_turns), 1.0, double{Uses::countless}));
}

std::int64_t Model::state_size() const {
  std::int64_t size = 0;
  for (const State& state : states) size += state.value->type.size();
  return size;
}

}  // namespace kernelc::dsl
