#pragma once

#include <set>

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
    bool is_in_condition;
  };

  explicit Discontinuities(ir::Builder& build) : build_(build) {}

  /// Whether an outcome that follows from `argument` would be marked.
  [[nodiscard]] bool marks(ir::Value argument) const;
  /// `holds` is whether `a` is below `b`, or not above it.
  ir::Value comparison(ir::Value holds, ir::Value a, ir::Value b, dsl::Span span);
  /// Marks it only in a condition. Its outcome is inf while `a` is above `b`, and -inf while it is below.
  /// Once they have met, it is the distance within which they count as equal.
  ir::Value equality(ir::Value a, ir::Value b, dsl::Span span);
  /// Whether `x` has its sign bit set. That is no jump, unless it `is_cut`.
  ir::Term sign_bit(ir::Value x, bool is_cut, dsl::Span span);
  /// Where `a` passes `b`, a value only changes its slope.
  void kink(ir::Value a, ir::Value b, dsl::Span span);
  ir::Value whole(ir::Value rounded, ir::Value x, Rounding rounding, dsl::Span span);
  ir::Value interval(ir::Value found, ir::Value x, ir::Value count,
                     const std::function<ir::Value(ir::Value)>& knot, bool may_jump, dsl::Span span);

  std::optional<ir::Builder::Position> equations;  ///< their region, while they are being lowered
  std::optional<dsl::Span> library_call;           ///< the user's call that lowering is inside
  bool is_in_smooth_function = false;
  bool is_in_condition = false;
  bool kinks_make_jumps = false;  ///< as they do in a partial derivative
  std::vector<EventFunction> event_functions;
  // Some of the `discontinuity` nodes.
  std::set<ir::Value> equalities;
  std::set<ir::Value> jumps;  ///< those at which a value may jump; the library's tables only bend

 private:
  ir::Term freeze(ir::Value outcome, ir::Value argument, bool is_kink = false);
  ir::Term freeze_comparison(ir::Value holds, ir::Value a, ir::Value b, bool is_kink, dsl::Span span);
  void add_event_function(ir::Term frozen, ir::Term distance, ir::Term is_crossed, dsl::Span span);

  ir::Builder& build_;
};

}  // namespace kernelc::lower
