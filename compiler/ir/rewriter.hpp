#pragma once

#include <memory>
#include <unordered_map>

#include "compiler/ir/builder.hpp"
#include "compiler/ir/dataflow.hpp"

namespace kernelc::ir {

/// Copies a function through a `Builder`, leaving out what is dead. A pass overrides what it changes.
class Rewriter {
 public:
  explicit Rewriter(const Function& function);
  /// What a region that `into` has captured only reads, of values and buffers, is left as it is. A foreign
  /// function has nothing in common with `into`.
  enum class Source { captured, foreign };
  Rewriter(const Function& function, Builder& into, Source kind = Source::captured);
  virtual ~Rewriter() = default;
  Rewriter(const Rewriter&) = delete;
  Rewriter& operator=(const Rewriter&) = delete;

  [[nodiscard]] Function run();

  /// Copies a captured region to where its builder stands, and gives the first `count` of its yields.
  Values splice(std::size_t count);
  void define(Value old, Value replacement);
  void define(BufferId old, BufferId replacement) { buffers_[old] = replacement; }
  BufferId translate(BufferId old);

 protected:
  /// `node` is the source's node `old` with its operands and buffer already translated.
  virtual Value rewrite(Value old, const Node& node);
  /// These give a value for each of the control's `live_positions`.
  virtual Values rewrite_branch(Value old);
  virtual Values rewrite_loop(Value old);

  virtual void copy_nodes(const Region& region);

  /// What a value of the source has become.
  Value translate(Value old);
  /// Which of a control's results, or carried values, the copy keeps.
  [[nodiscard]] std::vector<std::size_t> live_positions(Value control) const;
  void copy_node(Value old);
  /// Copies the region's nodes to where the builder stands, and gives the live yields.
  Values copy_region(const Region& region, Value control);
  Values initial_values(Value loop);
  /// Builds a loop with the ends of `loop`.
  Values repeat_as(Value loop, const Values& initial, const Builder::LoopBody& iteration);
  /// Copies a loop's body for one iteration.
  Values copy_iteration(Value loop, Value index, const Values& carried);

  const Function& source;
  const Dataflow flow;
  const ValueMap<int> uses;
  const std::unique_ptr<Builder> own_builder;
  Builder& build;

 private:
  void copy_live_node(Value old);

  ValueMap<Value> translated_;
  std::unordered_map<BufferId, BufferId> buffers_;
};

}  // namespace kernelc::ir
