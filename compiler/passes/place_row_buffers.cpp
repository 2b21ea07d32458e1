#include <fmt/format.h>

#include <algorithm>

#include "compiler/ir/rewriter.hpp"
#include "compiler/passes/passes.hpp"

namespace kernelc::passes {
namespace {

using namespace ir;

class RowBufferPlacer : public Rewriter {
 public:
  RowBufferPlacer(const Function& function, std::vector<ResultInfo>& results)
      : Rewriter(function), results_(results) {
    // Nothing then refers to the copy that a `Rewriter` would make of such a buffer.
    for (BufferId buffer = 0; buffer < std::ssize(source.buffers); ++buffer) {
      if (source.buffers[buffer].rows) define(buffer, buffer);
    }
  }

 private:
  Value rewrite(Value old, const Node& node) override {
    const BufferId buffer = source[old].immediate;
    if ((node.op != Op::load && node.op != Op::store) || !source.buffers[buffer].rows) return build.add(node);
    return build.add(
        {node.op == Op::load ? Op::recall : Op::output, node.type, node.slots, result_for(buffer)});
  }

  std::int64_t result_for(BufferId id) {
    const auto [place, is_new] = places_.try_emplace(id, std::ssize(results_));
    if (is_new) {
      const Buffer& buffer = source.buffers[id];
      results_.push_back({fmt::format("scratch {}", places_.size()),
                          ResultInfo::Kind::scratch,
                          buffer.type == Type::f32 ? DType::f32 : DType::f64,
                          {named_extent(*buffer.rows), buffer.size}});
    }
    return place->second;
  }

  std::vector<ResultInfo>& results_;
  std::map<BufferId, std::int64_t> places_;
};

}  // namespace

Function place_row_buffers(Function function, std::vector<ResultInfo>& results) {
  if (std::ranges::none_of(function.buffers, [](const Buffer& buffer) { return buffer.rows.has_value(); }))
    return function;
  return RowBufferPlacer(function, results).run();
}

}  // namespace kernelc::passes
