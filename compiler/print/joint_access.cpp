#include "compiler/print/joint_access.hpp"

#include <algorithm>
#include <ranges>
#include <tuple>

namespace kernelc::print {

using namespace ir;

namespace {

/// The shuffles for each element grow with the length of a row.
constexpr std::int64_t longest_row = 4;

/// Where each value of a region is defined.
std::map<Value, std::size_t> order_of_values(const Function& function, const Region& region) {
  std::map<Value, std::size_t> order;
  for (std::size_t i = 0; i < region.nodes.size(); ++i) {
    for (const Value value : function.defined_by(region.nodes[i])) order[value] = i;
  }
  return order;
}

template <class Visit>
void visit_regions(const Function& function, const Region& region, const Visit& visit) {
  visit(region);
  function.walk(region, [&](Value value) {
    if (!is_control(function[value].op)) return;
    visit(function.control(value).body);
    visit(function.control(value).otherwise);
  });
}

/// The elements of one sample's value, or 0 if they cannot be joined.
template <class Info>
std::int64_t row_size(const Info& info) {
  if (info.type == DType::boolean || std::ranges::any_of(info.shape, [](auto extent) { return extent < 0; }))
    return 0;
  const std::int64_t size = element_count(info.shape) * parts_of(info.type);
  return size >= 2 ? size : 0;
}

}  // namespace

bool JointAccess::is_gather(Value value) const {
  const Node& node = function_[value];
  return node.op == Op::element && is_real(node.type) && varying_[node[0]] && function_.constant(node[2]);
}

void JointAccess::join(const Accesses& row, const std::map<Value, std::size_t>& order) {
  const auto [first, last] =
      std::ranges::minmax(row | std::views::values, {}, [&](Value value) { return order.at(value); });
  const std::int64_t start = row.begin()->first;
  for (const auto& [element, value] : row) members_[value] = {first, last, element - start, std::ssize(row)};
}

void JointAccess::join_neighbours(const Accesses& accesses, const std::map<Value, std::size_t>& order) {
  for (auto start = accesses.begin(); start != accesses.end();) {
    std::int64_t size = 1;
    while (size < longest_row && accesses.contains(start->first + size)) ++size;
    const auto end = std::next(start, size == 3 ? 2 : size);
    if (size > 1) join({start, end}, order);
    start = end;
  }
}

void JointAccess::find_gathers(const Region& region) {
  visit_regions(function_, region, [&](const Region& inner) {
    std::map<std::tuple<std::int64_t, Value, Value>, Accesses> by_base;
    for (const Value value : inner.nodes) {
      const Node& node = function_[value];
      if (is_gather(value))
        by_base[{node.immediate, node[0], node[1]}].emplace(function_.constant(node[2])->bits, value);
    }
    if (by_base.empty()) return;
    const std::map<Value, std::size_t> order = order_of_values(function_, inner);
    for (const auto& [base, gathers] : by_base) join_neighbours(gathers, order);
  });
}

void JointAccess::find_samples_rows(const Region& start, const Description& description) {
  std::map<std::int64_t, std::int64_t> writes;
  function_.walk(start, [&](Value value) {
    if (function_[value].op == Op::output) ++writes[function_[value].immediate];
  });
  visit_regions(function_, start, [&](const Region& inner) {
    std::map<std::pair<Op, std::int64_t>, Accesses> rows;
    for (const Value value : inner.nodes) {
      const Node& node = function_[value];
      const bool is_whole_write =
          node.op == Op::output && function_.constant(node[2]) && function_.constant(node[2])->bits != 0;
      if ((node.op == Op::input || is_whole_write) && function_.constant(node[0]))
        rows[{node.op, node.immediate}].emplace(function_.constant(node[0])->bits, value);
    }
    if (rows.empty()) return;
    const std::map<Value, std::size_t> order = order_of_values(function_, inner);
    for (const auto& [access, row] : rows) {
      const auto [op, which] = access;
      const std::int64_t size =
          op == Op::input ? row_size(description.inputs[which]) : row_size(description.results[which]);
      // A row's stores wait for its last, so no other may come between them.
      if (size != std::ssize(row) || (op == Op::output && writes[which] != size)) continue;
      if (size <= longest_row) {
        join(row, order);
      } else if (op == Op::output) {
        join_neighbours(row, order);
      }
    }
  });
}

void JointAccess::find_stencils(const Region& region) {
  // With fewer, the core reaches all their loads soon enough by itself.
  constexpr std::size_t least_rows = 8;
  struct Found {
    Value first;
    Stencil stencil;
  };
  std::map<std::pair<std::int64_t, Value>, Found> by_base;
  const std::map<Value, std::size_t> order = order_of_values(function_, region);
  for (const Value value : region.nodes) {
    const Node& node = function_[value];
    if (node.op == Op::branch) {
      find_stencils(function_.control(value).body);
      find_stencils(function_.control(value).otherwise);
    }
    if (!is_gather(value) || varying_[node[1]]) continue;
    auto& [first, stencil] = by_base.try_emplace({node.immediate, node[0]}, Found{value}).first->second;
    const Member* in_row = member(value);
    const bool is_known = !order.contains(node[1]) || order.at(node[1]) < order.at(first);
    if (!is_known || (in_row != nullptr && in_row->place != 0)) continue;
    stencil.rows.push_back(value);
    stencil.longest = std::max(stencil.longest, in_row != nullptr ? in_row->size : 1);
  }
  for (auto& [base, found] : by_base) {
    if (found.stencil.rows.size() >= least_rows) stencils_[found.first] = std::move(found.stencil);
  }
}

const JointAccess::Member* JointAccess::member(Value access) const {
  const auto found = members_.find(access);
  return found != members_.end() ? &found->second : nullptr;
}

const JointAccess::Stencil* JointAccess::stencil_from(Value access) const {
  const auto found = stencils_.find(access);
  return found != stencils_.end() ? &found->second : nullptr;
}

}  // namespace kernelc::print
