#include "compiler/variant/name_results.hpp"

#include <map>

#include "compiler/variant/kept_outputs.hpp"

namespace kernelc::variant {
namespace {

/// The new position of each result, if it has one.
using Positions = std::vector<std::optional<std::int64_t>>;

void renumber(ir::Function& function, ir::Region& region, const Positions& positions) {
  ir::Values staying;
  for (const ir::Value value : region.nodes) {
    ir::Node& node = function.nodes[value];
    if (is_control(node.op)) {
      renumber(function, function.controls[node.immediate].body, positions);
      renumber(function, function.controls[node.immediate].otherwise, positions);
    } else if (node.op == ir::Op::output || node.op == ir::Op::is_kept) {
      const std::optional<std::int64_t> position = positions[node.immediate];
      if (!position) {
        if (node.op == ir::Op::is_kept) node = {ir::Op::constant, ir::Type::boolean};
        continue;
      }
      node.immediate = *position;
    }
    staying.push_back(value);
  }
  region.nodes = std::move(staying);
}

}  // namespace

void name_results(SampleProgram& program, const Variant& variant) {
  if (!variant.kept && !variant.saves_at_times) return;
  const std::vector<ResultInfo> lowered = std::move(program.description.results);
  std::map<std::string, std::size_t> by_name;
  for (std::size_t i = 0; i < lowered.size(); ++i) by_name[lowered[i].name] = i;

  std::vector<ResultInfo>& results = program.description.results = {};
  Positions positions(lowered.size());
  for (std::size_t i = 0; i < lowered.size(); ++i) {
    std::string name = lowered[i].name;
    // The caller has the times already.
    if (positions[i] || name.ends_with(times_of(std::string(kept_suffix)))) continue;
    const auto kept = by_name.find(kept_output(name));
    const std::size_t source = kept != by_name.end() ? kept->second : i;
    if (is_kept_output(name)) name.resize(name.size() - kept_suffix.size());
    if (variant.saves_at_times && !program.description.is_kernel && name == "t") name = end_time_result;
    positions[source] = std::ssize(results);
    results.emplace_back(lowered[source]).name = name;
  }
  renumber(program.function, program.function.body, positions);
}

}  // namespace kernelc::variant
