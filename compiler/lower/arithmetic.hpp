#pragma once

#include "compiler/lower/flow.hpp"
#include "dsl/operation.hpp"

namespace kernelc::lower {

/// The language's operations on scalars, with their faults, in terms of the IR's.
class Arithmetic {
 public:
  Arithmetic(Flow& flow, ir::Type real) : flow_(flow), build_(flow.build), real_(real) {}

  /// All operands are already worked out; laziness is the caller's business.
  Value apply(dsl::Operation operation, const Values& operands, dsl::Span span, dsl::Maths function = {});

  /// Inside a step-size controller a power need not be accurate, and a cheaper one serves.
  bool rough_powers = false;

 private:
  Value apply_to_complex(dsl::Operation operation, const Values& operands, dsl::Span span);
  Value to_index(Value whole);
  Value checked(Op op, Value a, Value b, dsl::Span span);
  Value to_int(Value value, dsl::Span span);
  Value divide_ints(dsl::Operation operation, Value a, Value b, dsl::Span span);
  Value divide_reals(dsl::Operation operation, Value a, Value b);
  Value remainder_of(Value a, Value b);
  Value call(dsl::Maths function, Value a, Value b);
  Value is_negative(Value value) { return build_(Op::less, value, build_.like(value, 0)); }

  Flow& flow_;
  ir::Builder& build_;
  ir::Type real_;
};

}  // namespace kernelc::lower
