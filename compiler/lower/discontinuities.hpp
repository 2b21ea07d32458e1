#pragma once

#include "compiler/ir/term.hpp"

namespace kernelc::lower {

/// Marks where a model's equations can jump, for `solve::Switches` to find. Outside the equations it marks
/// nothing, and each function gives back the outcome that it was given.
class Discontinuities {
 public:
  enum class Rounding { down, up, nearest, towards_zero };

  struct EventFunction {
    ir::Value node;
    dsl::Span span;
  };

  struct Equality {
    ir::Value a;
    ir::Value b;
    dsl::Span span;
  };

  explicit Discontinuities(ir::Builder& build) : build_(build) {}

  /// Whether an outcome that follows from `argument` would be marked.
  [[nodiscard]] bool marks(ir::Value argument) const;
  /// `holds` is whether `a` is below `b`, or not above it.
  ir::Value comparison(ir::Value holds, ir::Value a, ir::Value b, dsl::Span span);
  void equality(ir::Value a, ir::Value b, dsl::Span span);
  /// Where `a` passes `b`, a value only changes its slope.
  void kink(ir::Value a, ir::Value b, dsl::Span span);
  ir::Value whole(ir::Value rounded, ir::Value x, Rounding rounding, dsl::Span span);
  ir::Value interval(ir::Value found, ir::Value x, ir::Value count,
                     const std::function<ir::Value(ir::Value)>& knot, dsl::Span span);

  std::optional<ir::Builder::Position> equations;  ///< their region, while they are being lowered
  std::optional<dsl::Span> library_call;           ///< the user's call that lowering is inside
  std::vector<EventFunction> event_functions;
  std::vector<Equality> equalities;  ///< of reals, in the user's own code

 private:
  ir::Term freeze(ir::Value outcome, ir::Value argument, bool is_kink = false);
  ir::Term freeze_comparison(ir::Value holds, ir::Value a, ir::Value b, bool is_kink, dsl::Span span);
  void add_event_function(ir::Term frozen, ir::Term distance, ir::Term is_crossed, dsl::Span span);

  ir::Builder& build_;
};

}  // namespace kernelc::lower
