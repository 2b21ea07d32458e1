#pragma once

#include <limits>

#include "compiler/ir/builder.hpp"

namespace kernelc::ir {

/// A value with operators, so that formulas read as formulas while they build IR.
class Term {
 public:
  Term(Builder& build, Value value) : build_(&build), value_(value) {}

  operator Value() const { return value_; }

  /// A constant of this term's type.
  [[nodiscard]] Term like(double number) const { return {*build_, build_->like(value_, number)}; }
  [[nodiscard]] Term with(Op op, Value b = Value::none, Value c = Value::none) const {
    return {*build_, (*build_)(op, value_, b, c)};
  }
  [[nodiscard]] Term to(Type type) const { return {*build_, build_->convert(value_, type)}; }
  [[nodiscard]] Type type() const { return build_->type(value_); }
  /// The gap between 1 and the next real of this term's type.
  [[nodiscard]] double epsilon() const {
    return type() == Type::f32 ? std::numeric_limits<float>::epsilon()
                               : std::numeric_limits<double>::epsilon();
  }

  /// The second operand: another term, or a number that takes the first's type.
  class Operand {
   public:
    Operand(Term term) : value_(term) {}
    Operand(double number) : number_(number) {}
    [[nodiscard]] Term beside(Term other) const {
      return value_ == Value::none ? other.like(number_) : Term(*other.build_, value_);
    }

   private:
    Value value_ = Value::none;
    double number_ = 0;
  };

  Term operator-() const { return with(Op::negate); }
  Term operator!() const { return with(Op::logical_not); }
  Term operator+(Operand b) const { return with(Op::add, b.beside(*this)); }
  Term operator-(Operand b) const { return with(Op::subtract, b.beside(*this)); }
  Term operator*(Operand b) const { return with(Op::multiply, b.beside(*this)); }
  Term operator/(Operand b) const { return with(Op::divide, b.beside(*this)); }
  Term operator<(Operand b) const { return with(Op::less, b.beside(*this)); }
  Term operator<=(Operand b) const { return with(Op::less_equal, b.beside(*this)); }
  Term operator>(Operand b) const { return b.beside(*this) < *this; }
  Term operator>=(Operand b) const { return b.beside(*this) <= *this; }
  [[nodiscard]] Term is(Operand b) const { return with(Op::equal, b.beside(*this)); }
  Term operator&&(Term b) const { return with(Op::bit_and, b); }
  Term operator||(Term b) const { return with(Op::bit_or, b); }

  friend Term abs(Term a) { return a.with(Op::abs); }
  friend Term sqrt(Term a) { return a.with(Op::sqrt); }
  friend Term fma(Term a, Operand b, Operand c) { return a.with(Op::fma, b.beside(a), c.beside(a)); }
  friend Term select(Term condition, Term a, Operand b) { return condition.with(Op::select, a, b.beside(a)); }
  /// These give `b` if either is NaN, which makes each one instruction.
  friend Term lesser(Term a, Operand b) { return select(a < b, a, b); }
  friend Term greater(Term a, Operand b) { return select(a > b, a, b); }
  friend Term have_opposite_signs(Term a, Term b) { return lesser(a, b) < 0 && greater(a, b) > 0; }
  friend Term rarely(Term condition) { return condition.with(Op::rarely); }
  friend Term is_finite(Term a) { return abs(a) < std::numeric_limits<double>::infinity(); }

 private:
  Builder* build_;
  Value value_;
};

}  // namespace kernelc::ir
