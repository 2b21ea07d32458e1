#pragma once

#include "dsl/check/override.hpp"
#include "dsl/check/reporter.hpp"
#include "dsl/program.hpp"

namespace kernelc::dsl {

/// Says how much must be worked out when compiling, and counts the places that wanted more. A function's body
/// inherits this from its call.
class Folding {
 public:
  /// Places that unrolling a loop around them may help.
  struct Wants {
    int constants = 0;  ///< they needed a constant, and got none
    int tables = 0;  ///< they pick a table from an `array`, which can be fitted only if a constant picks it
  };

  explicit Folding(Reporter& report) : report_(report) {}

  /// Inside code that may never run, where a bad constant index is no error yet.
  [[nodiscard]] bool is_lazy() const { return is_lazy_; }
  Override<bool> lazily(bool may_be_skipped = true) { return {is_lazy_, is_lazy_ || may_be_skipped}; }
  /// For all that follows, up to the end of the innermost `lazily`.
  void become_lazy_if(bool may_be_skipped) { is_lazy_ |= may_be_skipped; }

  /// Loops of up to this many turns are unrolled, so that their results fold to constants.
  [[nodiscard]] std::int64_t eager_turns() const { return eager_turns_; }
  Override<std::int64_t> eagerly(std::int64_t turns) { return {eager_turns_, turns}; }

  std::optional<std::int64_t> require_constant(const Expr* value, Span span, std::string_view what);
  void note_picked_table() { ++wants_.tables; }
  [[nodiscard]] Wants wants() const { return wants_; }
  void rewind(Wants earlier) { wants_ = earlier; }

 private:
  Reporter& report_;
  bool is_lazy_ = false;
  std::int64_t eager_turns_ = 0;
  Wants wants_;
};

}  // namespace kernelc::dsl
