#pragma once

#include "compiler/lower/lowering.hpp"

namespace kernelc::lower {

/// The language's operations on scalars, with their faults, in terms of the IR's.
class Arithmetic {
 public:
  Arithmetic(Flow& flow, Lowering& lowering)
      : flow_(flow),
        build_(flow.build),
        discontinuities_(lowering.discontinuities),
        plain_forms_(lowering.plain_forms),
        overflow_tests_(lowering.overflow_tests),
        real_(lowering.real) {}

  /// All operands are already worked out; laziness is the caller's business.
  Value apply(dsl::Operation operation, const Values& operands, dsl::Span span, dsl::Maths function = {});

  /// Inside a step-size controller a power need not be accurate, and a cheaper one serves.
  bool rough_powers = false;

 private:
  Value apply_to_complex(dsl::Operation operation, const Values& operands, dsl::Span span);
  [[nodiscard]] Value plain_form(Value value) const;
  // The plain form of a value, where it is part of a square or a higher power.
  [[nodiscard]] Value as_base(Value base, Value exponent) const;
  [[nodiscard]] Value as_factor(Value factor, Value other) const;
  Value to_index(Value whole);
  Value checked(Op op, Value a, Value b, dsl::Span span);
  Value to_int(Value value, dsl::Span span);
  Value divide_ints(dsl::Operation operation, Value a, Value b, dsl::Span span);
  Value divide_reals(dsl::Operation operation, Value a, Value b);
  Value divide_with_jumps(dsl::Operation operation, Value a, Value b, dsl::Span span);
  Value turns(Value x, Value y, dsl::Span span);
  Value angle_with_cut(Value y, Value x, dsl::Span span);
  Value compare(Op op, Value a, Value b, dsl::Span span) {
    return discontinuities_.comparison(build_(op, a, b), a, b, span);
  }
  Value remainder_of(Value a, Value b);
  Value call(dsl::Maths function, Value a, Value b);
  Value is_negative(Value value) { return build_(Op::less, value, build_.like(value, 0)); }

  Flow& flow_;
  ir::Builder& build_;
  Discontinuities& discontinuities_;
  std::unordered_map<Value, Value>& plain_forms_;
  std::unordered_set<Value>& overflow_tests_;
  const ir::Type& real_;
};

}  // namespace kernelc::lower
