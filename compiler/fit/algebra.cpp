#include "compiler/fit/algebra.hpp"

namespace kernelc::fit {

Algebra::Algebra(lower::Flow& own_flow, bool unrolls)
    : flow(own_flow),
      build(own_flow.build),
      spills_{.largest_in_registers = unrolls ? ir::largest_extent : 0},
      tensors_(flow, spills_),
      unrolls_(unrolls) {}

void Algebra::each(Term first, Term end, const Turn& turn) {
  flow.repeat(first, end, unrolls_, [&](Value index) { turn(term(index)); });
}

void Algebra::each_downwards(Term end, const Turn& turn) {
  each(integer(0), end, [&](Term done) { turn(end - 1 - done); });
}

Term Algebra::sum(Term first, Term end, const Formula& formula) {
  const lower::Flow::Frame frame(flow);
  const Cell total = cell(real(0));
  each(first, end, [&](Term index) {
    const Term next = formula(index);
    total.set(*total == Value(real(0)) ? next : *total + next);
  });
  return *total;
}

Term Algebra::count(std::int64_t end, const Formula& holds) {
  return sum(end, [&](Term index) { return select(holds(index), real(1), 0); });
}

void Algebra::repeat_while(const Cell& goes_on, std::int64_t most, const lower::Flow::Action& action) {
  flow.repeat(integer(0), integer(most), false, [&](Value) { action(); }, goes_on.slot());
}

Vector::Vector(Algebra& algebra, std::int64_t size)
    : Vector(algebra, size, [&](Term) { return algebra.real(0); }) {}

Vector::Vector(Algebra& algebra, std::int64_t size, const Algebra::Formula& elements)
    : algebra_(&algebra), place_(algebra.tensors_.allocate(ir::Type::f64, {size})) {
  assign(elements);
}

Term Vector::operator[](Term index) const {
  lower::Tensors& tensors = algebra_->tensors_;
  if (place_.stored || size() == 0) return algebra_->term(tensors.read(tensors.contents(place_), index));
  return algebra_->term(algebra_->flow[place_.first_slot + algebra_->build.known(index).value().bits]);
}

void Vector::assign(const Algebra::Formula& elements) const {
  algebra_->each(size(), [&](Term index) { set(index, elements(index)); });
}

void Vector::assign_if(Term condition, const Vector& other) const {
  assign([&](Term index) {
    const Term old = (*this)[index];
    return select(condition, other[index], old);
  });
}

}  // namespace kernelc::fit
