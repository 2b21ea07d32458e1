#include "compiler/replay/table_sources.hpp"

#include <cmath>
#include <set>

#include "compiler/ir/phases.hpp"

namespace kernelc::replay {
namespace {

std::optional<SpoiledInput> find_in_array(const Sample& sample, std::int64_t input) {
  const DType type = part_type(sample.program.description.inputs[input].type);
  if (type != DType::f32 && type != DType::f64) return std::nullopt;
  const abi::Input& array = sample.launch.inputs[input];
  for (std::int64_t i = 0; i < array.size; ++i) {
    const double value = type == DType::f32 ? static_cast<const float*>(array.data)[i]
                                            : static_cast<const double*>(array.data)[i];
    if (!std::isfinite(value)) return SpoiledInput{input, i, value};
  }
  return std::nullopt;
}

}  // namespace

std::optional<SpoiledInput> find_spoiled_source(const Sample& sample, std::int64_t table) {
  const InputInfo& info = sample.program.description.inputs[table];
  if (!info.is_fitted()) return find_in_array(sample, table);
  if (info.kind == InputInfo::Kind::spline) return find_spoiled_source(sample, info.source);
  const ir::Function& function = sample.program.exact.function;
  std::set<std::int64_t> sources;
  for (const ir::Phases::Task& task : ir::Phases(function).tasks) {
    if (task.number != table) continue;
    function.walk(task.region, [&](ir::Value value) {
      if (function[value].op == ir::Op::element && function[value].immediate != table)
        sources.insert(function[value].immediate);
    });
  }
  for (const std::int64_t source : sources) {
    if (const std::optional<SpoiledInput> found = find_spoiled_source(sample, source)) return found;
  }
  return std::nullopt;
}

}  // namespace kernelc::replay
