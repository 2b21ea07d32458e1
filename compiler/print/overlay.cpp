#include "compiler/print/overlay.hpp"

#include <set>
#include <utility>

namespace kernelc::print {
namespace {

using namespace ir;

/// The buffers that each statement touches, in order. A loop is one statement, since an iteration may read
/// what the last one left. The steps hand on only what a sample carries.
void list_statements(const Function& function, const Region& region,
                     std::vector<std::set<BufferId>>& statements) {
  for (const Value node : region.nodes) {
    if (function[node].op == Op::branch || function[node].op == Op::steps) {
      list_statements(function, function.control(node).body, statements);
      list_statements(function, function.control(node).otherwise, statements);
      continue;
    }
    std::set<BufferId> touched;
    function.walk({{node}}, [&](Value value) {
      const Node& access = function[value];
      if (access.op == Op::load || access.op == Op::store) touched.insert(access.immediate);
    });
    if (!touched.empty()) statements.push_back(std::move(touched));
  }
}

}  // namespace

Overlay::Overlay(const Function& function, const Phases& phases) {
  // Every buffer starts on a whole vector, for a sample that spreads its own loops over the lanes.
  constexpr std::int64_t most_lanes = 16;
  std::vector<std::set<BufferId>> statements;
  list_statements(function, function.body, statements);
  std::vector<std::size_t> last_use(function.buffers.size());
  for (std::size_t i = 0; i < statements.size(); ++i) {
    std::erase_if(statements[i], [&](BufferId id) {
      return phases.buffer_is_carried[id] || !is_real(function.buffers[id].type);
    });
    for (const BufferId id : statements[i]) last_use[id] = i;
  }

  // Sizes recur, and the place that was freed last is likeliest to be in the cache.
  std::map<std::pair<Type, std::int64_t>, std::vector<std::int64_t>> free_places;
  const auto kind_of = [&](BufferId id) {
    const Buffer& buffer = function.buffers[id];
    return std::pair(buffer.type, (buffer.size + most_lanes - 1) / most_lanes * most_lanes);
  };
  for (std::size_t i = 0; i < statements.size(); ++i) {
    for (const BufferId id : statements[i]) {
      if (offsets.contains(id)) continue;
      const auto [type, size] = kind_of(id);
      std::vector<std::int64_t>& places = free_places[{type, size}];
      if (places.empty()) places.push_back(std::exchange(pool_sizes[type], pool_sizes[type] + size));
      offsets[id] = places.back();
      places.pop_back();
    }
    for (const BufferId id : statements[i]) {
      if (last_use[id] == i) free_places[kind_of(id)].push_back(offsets.at(id));
    }
  }
}

}  // namespace kernelc::print
