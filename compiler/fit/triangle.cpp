#include "compiler/fit/triangle.hpp"

namespace kernelc::fit {
namespace {

/// A subnormal has no reciprocal. NaN goes on into the weight, where it shows.
Term is_void(Term weight) { return weight < std::numeric_limits<double>::min(); }

}  // namespace

Triangle::Triangle(Algebra& algebra, std::int64_t unknowns)
    : Triangle(algebra, unknowns, [&](Term) { return algebra.real(0); }) {}

Triangle::Triangle(Algebra& algebra, std::int64_t unknowns, const Algebra::Formula& entries)
    : algebra_(&algebra), unknowns_(unknowns), entries_(algebra, unknowns * (unknowns + 1), entries) {}

Term Triangle::column_square(Term column) const {
  const Term above = algebra_->sum(algebra_->integer(0), column, [&](Term row) {
    const Term entry = at(row, column);
    return weight(row) * entry * entry;
  });
  return above + weight(column);
}

Term Triangle::gradient(Term column) const {
  const Term above = algebra_->sum(algebra_->integer(0), column, [&](Term row) {
    const Term entry = at(row, column);
    const Term weighted = weight(row) * entry;
    return weighted * residual(row);
  });
  const Term own = weight(column);
  return multiply_add(own, residual(column), above);
}

Term Triangle::gain_of(const Vector& step) const {
  return algebra_->sum(unknowns_, [&](Term row) {
    const Term beside = algebra_->sum(row + 1, last(), [&](Term column) {
      const Term entry = at(row, column);
      return entry * step[column];
    });
    const Term change = beside + step[row];
    const Term weighted = weight(row) * change;
    return weighted * (residual(row) * -2 - change);
  });
}

void Triangle::add_row(const Vector& row, Term weight, Term first) const {
  const Cell left = algebra_->cell(weight);
  algebra_->each(first, last(), [&](Term pivot) {
    const Term element = row[pivot];
    const Term before = at(pivot, pivot);
    const Term after = multiply_add(*left * element, element, before);
    const Term reciprocal = select(is_void(after), after.like(0), after.like(1) / after);
    const Term cosine = select(is_void(after), after.like(1), before * reciprocal);
    const Term sine = *left * element * reciprocal;
    set(pivot, pivot, select(is_void(after), before, after));
    left.set(*left * cosine);
    algebra_->each(pivot + 1, last() + 1, [&](Term column) {
      const Term entry = at(pivot, column);
      const Term other = row[column];
      row.set(column, multiply_add(-element, entry, other));
      set(pivot, column, multiply_add(cosine, entry, sine * other));
    });
  });
}

// One pass takes the last pivot's column out of the later ones, and sums their products with the next.
Vector Triangle::sweep(ir::BufferId rows, Term count, Term pivot, const Vector& factors) const {
  ir::Builder& build = algebra_->build;
  const auto take = [&](Term row, const Vector& products) {
    const Term first = row * (last() + 1);
    const auto element = [&](Term column) { return algebra_->term(build.load(rows, first + column)); };
    algebra_->flow.branch(pivot > 0, [&] {
      const Term earlier = element(greater(pivot - 1, 0));
      algebra_->each(pivot, last() + 1, [&](Term column) {
        const Term factor = factors[column];
        build.store(rows, first + column, multiply_add(-factor, earlier, element(column)));
      });
    });
    const Term own = element(pivot);
    algebra_->each(pivot, last() + 1, [&](Term column) {
      const Term other = element(column);
      products.set(column, multiply_add(own, other, products[column]));
    });
  };
  // A few sums would each wait for their last term, so odd rows get sums of their own.
  const bool takes_pairs = unknowns_ <= 4;
  const Vector products(*algebra_, unknowns_ + 1);
  const Vector of_odd_rows(*algebra_, takes_pairs ? unknowns_ + 1 : 0);
  const Term pairs = takes_pairs ? count.with(Op::shift_right, count.like(1)) : count.like(0);
  if (takes_pairs) {
    algebra_->flow.repeat(count.like(0), pairs, false, [&](Value pair) {
      take(algebra_->term(pair) * 2, products);
      take(algebra_->term(pair) * 2 + 1, of_odd_rows);
    });
  }
  algebra_->flow.repeat(pairs * 2, count, false, [&](Value row) { take(algebra_->term(row), products); });
  algebra_->each(of_odd_rows.size(), [&](Term column) {
    const Term odd = of_odd_rows[column];
    products.set(column, products[column] + odd);
  });
  return products;
}

// Modified Gram-Schmidt.
void Triangle::add_rows(ir::BufferId rows, Term count) const {
  const Vector factors(*algebra_, unknowns_ + 1);
  algebra_->each(unknowns_, [&](Term pivot) {
    const Vector products = sweep(rows, count, pivot, factors);
    const Term weight = products[pivot];
    const Term reciprocal = select(is_void(weight), weight.like(0), weight.like(1) / weight);
    factors.assign([&](Term column) { return products[column] * reciprocal; });
    // The first block finds the triangle empty, where the compiler can see that.
    if (at(pivot, pivot) == Value(weight.like(0))) {
      algebra_->each(pivot + 1, last() + 1, [&](Term column) { set(pivot, column, factors[column]); });
      return set(pivot, pivot, select(is_void(weight), weight.like(0), weight));
    }
    const Vector row(*algebra_, unknowns_ + 1, factors.elements());
    row.set(pivot, weight.like(1));
    add_row(row, weight, pivot);
  });
}

// What the unknown's own row says of the later ones is still true, so it comes in again as an ordinary row.
void Triangle::fix_if(Term condition, Term column, Term step) const {
  algebra_->flow.branch(rarely(condition), [&] {
    algebra_->each(algebra_->integer(0), column, [&](Term row) {
      const Term entry = at(row, column);
      set(row, last(), multiply_add(entry, step, residual(row)));
      set(row, column, algebra_->real(0));
    });
    const Term own_weight = weight(column);
    set(column, last(), residual(column) + step);
    const Vector own_row(*algebra_, unknowns_ + 1);
    algebra_->each(column, last() + 1, [&](Term later) {
      own_row.set(later, at(column, later));
      set(column, later, algebra_->real(0));
    });
    add_row(own_row, own_weight, column + 1);
  });
}

void Triangle::back_substitute(const Vector& values, Term count) const {
  algebra_->each_downwards(count, [&](Term row) {
    algebra_->each(row + 1, count, [&](Term column) {
      const Term entry = at(row, column);
      const Term solved = values[column];
      values.set(row, multiply_add(-entry, solved, values[row]));
    });
  });
}

void Triangle::forward_substitute(const Vector& values, Term count) const {
  algebra_->each(algebra_->integer(0), count, [&](Term column) {
    algebra_->each(algebra_->integer(0), column, [&](Term row) {
      const Term entry = at(row, column);
      const Term solved = values[row];
      values.set(column, multiply_add(-entry, solved, values[column]));
    });
  });
}

}  // namespace kernelc::fit
