#include <algorithm>

#include "compiler/ir/phases.hpp"
#include "compiler/ir/rewriter.hpp"
#include "compiler/ir/timing.hpp"
#include "compiler/passes/passes.hpp"

namespace kernelc::passes {
namespace {

using namespace ir;

/// Copies a deferred node only when something reads it. The builder then puts it in that arm, outside any
/// loop.
class Sinker : public Rewriter {
 public:
  explicit Sinker(const Function& function)
      : Rewriter(function),
        is_deferred_(function.map(false)),
        copied_in_(function.map(std::optional<Builder::Position>())) {
    for (const Value branch : source.control(Phases(source).steps).body.nodes) {
      if (!is_rare(source, branch)) continue;
      for (const Value value : source.control(branch).body.nodes)
        is_deferred_[value] = info(source[value].op).is_pure;
    }
  }

 private:
  void copy_nodes(const Region& region) override {
    for (const Value old : region.nodes) {
      if (is_deferred_[old] || uses[old] == 0) continue;
      copy_deferred(source[old].operands());
      if (is_control(source[old].op)) copy_deferred(source.control(old).initial);
      copy_node(old);
    }
    copy_deferred(region.yields);
  }

  void copy_deferred(std::span<const Value> wanted) {
    Values pending(wanted.begin(), wanted.end());
    Values missing;
    while (!pending.empty()) {
      const Value value = pending.back();
      pending.pop_back();
      if (!is_deferred_[value] || (copied_in_[value] && build.is_open(*copied_in_[value]))) continue;
      copied_in_[value] = build.position();
      missing.push_back(value);
      std::ranges::copy(source[value].operands(), std::back_inserter(pending));
    }
    std::ranges::sort(missing);
    for (const Value value : missing) copy_node(value);
  }

  ValueMap<bool> is_deferred_;
  ValueMap<std::optional<Builder::Position>> copied_in_;
};

}  // namespace

Function sink(const Function& function) { return Sinker(function).run(); }

}  // namespace kernelc::passes
