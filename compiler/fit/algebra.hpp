#pragma once

#include "compiler/lower/cell.hpp"
#include "compiler/lower/tensor.hpp"

/// Least squares within a sample. Its algebra is in f64 whatever the model's precision, since it squares.
namespace kernelc::fit {

using ir::Op;
using ir::Term;
using ir::Value;
using lower::Cell;

inline constexpr double infinity = std::numeric_limits<double>::infinity();

/// Builds loops over the unknowns. Where those are few it unrolls them, and keeps vectors in registers.
class Algebra {
 public:
  using Turn = std::function<void(Term index)>;
  using Formula = std::function<Term(Term index)>;

  Algebra(lower::Flow& own_flow, bool unrolls);
  Algebra(const Algebra&) = delete;
  Algebra& operator=(const Algebra&) = delete;

  [[nodiscard]] Term term(Value value) const { return {build, value}; }
  [[nodiscard]] Term real(double number) const { return term(build.real(ir::Type::f64, number)); }
  [[nodiscard]] Term integer(std::int64_t number) const { return term(build.integer(number)); }
  [[nodiscard]] Term truth(bool holds) const { return term(build.boolean(holds)); }
  [[nodiscard]] Cell cell(Term initial) const { return {flow, initial}; }

  void each(Term first, Term end, const Turn& turn);
  void each(std::int64_t count, const Turn& turn) { each(integer(0), integer(count), turn); }
  /// From `end - 1` down to 0.
  void each_downwards(Term end, const Turn& turn);
  [[nodiscard]] Term sum(Term first, Term end, const Formula& formula);
  [[nodiscard]] Term sum(std::int64_t count, const Formula& formula) {
    return sum(integer(0), integer(count), formula);
  }
  /// For how many indices the formula holds, as a real.
  [[nodiscard]] Term count(std::int64_t end, const Formula& holds);
  /// At most `most` times, while `goes_on` holds.
  void repeat_while(const Cell& goes_on, std::int64_t most, const lower::Flow::Action& action);

  lower::Flow& flow;
  ir::Builder& build;

 private:
  friend class Vector;

  lower::Spills spills_;
  lower::Tensors tensors_;
  bool unrolls_;
};

/// A variable that holds reals. It lasts as a `Cell` does, and its copies are the same variable.
class Vector {
 public:
  /// Of zeros.
  Vector(Algebra& algebra, std::int64_t size);
  Vector(Algebra& algebra, std::int64_t size, const Algebra::Formula& elements);

  [[nodiscard]] std::int64_t size() const { return place_.size(); }
  Term operator[](Term index) const;
  void set(Term index, Term value) const { algebra_->tensors_.write(place_, index, value); }
  void assign(const Algebra::Formula& elements) const;
  void assign_if(Term condition, const Vector& other) const;
  [[nodiscard]] Algebra::Formula elements() const {
    return [*this](Term index) { return (*this)[index]; };
  }

 private:
  Algebra* algebra_;
  lower::Place place_;
};

/// a * b + c, fused where the hardware does that.
inline Term multiply_add(Term a, Term b, Term c) { return a.with(Op::multiply_add, b, c); }
inline Term square(Term a) { return a * a; }

}  // namespace kernelc::fit
