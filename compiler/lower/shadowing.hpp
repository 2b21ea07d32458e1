#pragma once

#include <map>

#include "compiler/lower/routine.hpp"

namespace kernelc::lower {

/// Copies a routine, and works out further values beside some of its own: their shadows. These have the type
/// of their value, and go through the same branches, loops and buffers.
class Shadowing : public ir::Rewriter {
 public:
  /// Before the call. A tensor in a buffer must start it.
  void define_shadows(const Tensor& argument, const std::vector<Tensor>& given);

 protected:
  Shadowing(const Routine& routine, ir::Builder& into) : Rewriter(routine.function(), into) {}

  /// How many shadows a value or a buffer of the source has. It never falls along the flow of data.
  [[nodiscard]] virtual std::size_t width(Value old) const = 0;
  /// Those of `copy`, which `node` has made of `old`.
  virtual Values make_shadows(Value old, const ir::Node& node, Value copy) = 0;
  /// Fills the shadows of `copy` up to `count`, where it joins values that have more.
  virtual Values widen(Value copy, Values shadows, std::size_t count) = 0;

  Value rewrite(Value old, const ir::Node& node) override;
  /// It has as many as `width` says, or none.
  [[nodiscard]] Values shadows(Value old) const;
  Values shadows(Value old, std::size_t count) { return widen(translate(old), shadows(old), count); }
  void set_shadows(Value old, Values values) { shadows_[old] = std::move(values); }
  /// One shadow of each element of a result, after the call. Needs: a buffer has that many.
  Tensor shadow_of(Tensor result, std::size_t which, std::size_t count);

  /// What the copy has found so far. These too are carried out of branches and loops.
  Values tallies;

 private:
  Values rewrite_branch(Value old) override;
  Values rewrite_loop(Value old) override;
  Values with_shadows(Values values, Value control, const Values& old);
  Values without_shadows(Values values, Value control, const Values& old);
  ir::BufferId shadow_buffer(ir::BufferId old, std::size_t which);

  std::unordered_map<Value, Values> shadows_;
  std::map<std::pair<ir::BufferId, std::size_t>, ir::BufferId> shadow_buffers_;
};

}  // namespace kernelc::lower
