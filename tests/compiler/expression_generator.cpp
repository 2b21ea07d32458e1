#include "tests/compiler/expression_generator.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

namespace kernelc::testing {
namespace {

template <class T, class A, class B, class Operation>
Piece<T> combine(fmt::format_string<const std::string&, const std::string&> form,
                 const std::pair<Piece<A>, Piece<B>>& both, Operation operation) {
  return {fmt::format(form, both.first.text, both.second.text), [both, operation](Machine& m) -> T {
            const A a = both.first.run(m);
            return operation(a, both.second.run(m));
          }};
}

double checked_element(const std::vector<double>& array, Int index) {
  return array[checked_index(index, std::ssize(array))];
}

}  // namespace

ExpressionGenerator::ExpressionGenerator(std::uint64_t seed, bool for_kernel)
    : in_kernel(for_kernel), random_(seed) {
  if (in_kernel) int_names.emplace_back("rows");
}

Piece<Int> ExpressionGenerator::literal(Int number) {
  return {std::to_string(number), [number](Machine&) { return number; }};
}

Piece<Int> ExpressionGenerator::variable(const std::string& name) {
  return {name, [name](Machine& m) { return m.ints[name]; }};
}

Piece<Int> ExpressionGenerator::integer(int depth) {
  if (depth == 0 || pick(3) == 0) return variable(int_names[pick(int_names.size())]);
  const Int number = 1 + small(5);
  const std::pair both{integer(depth - 1), pick(2) == 0 ? integer(depth - 1) : literal(number)};
  switch (pick(4)) {
    case 0: return combine<Int>("({} + {})", both, std::plus<>());
    case 1: return combine<Int>("({} - {})", both, std::minus<>());
    case 2:
      return combine<Int>("({} * {} % 11)", both, [](Int a, Int b) { return floored_remainder(a * b, 11); });
    default:
      return combine<Int>("({} // (2 * {} + 1))", both,
                          [](Int a, Int b) { return (a - floored_remainder(a, 2 * b + 1)) / (2 * b + 1); });
  }
}

// With `k` in it, a fault is never certain when compiling.
Piece<Int> ExpressionGenerator::index(std::size_t array) {
  const Piece<Int> raw = integer(1);
  const bool is_risky = pick(12) == 0;
  const Int modulus = array_sizes.at(array) + (is_risky ? 1 : 0);
  const Int shift = is_risky ? 1 : 0;
  return {fmt::format("({} + {} * k) % {}", raw.text, shift, modulus),
          [=](Machine& m) { return floored_remainder(raw.run(m) + shift * m.ints["k"], modulus); }};
}

Piece<bool> ExpressionGenerator::condition(int depth) {
  switch (pick(depth == 0 ? 3 : 6)) {
    case 0: return combine<bool>("{} < {}", std::pair{real(depth), real(depth)}, std::less<>());
    case 1:
      return combine<bool>("not {} >= {}", std::pair{real(0), real(depth)},
                           [](double a, double b) { return !(a >= b); });
    case 2: return combine<bool>("{} <= {}", std::pair{integer(1), integer(1)}, std::less_equal<>());
    default: break;
  }
  const std::pair both{condition(depth - 1), condition(depth - 1)};
  const bool is_and = pick(2) == 0;
  return {fmt::format("({} {} {})", both.first.text, is_and ? "and" : "or", both.second.text),
          [=](Machine& m) { return both.first.run(m) == is_and ? both.second.run(m) : !is_and; }};
}

Piece<double> ExpressionGenerator::leaf() {
  if (in_kernel && pick(5) == 0) {
    const std::size_t form = pick(8);
    return form < 5 ? shared_element() : form < 7 ? guarded_element() : shared_reduction();
  }
  const std::size_t which = pick(3);
  if (pick(3) != 0) return {fmt::format("r{}", which), [which](Machine& m) { return m.reals.at(which); }};
  const Piece<Int> at = index(which);
  return {fmt::format("x{}[{}]", which, at.text), [=](Machine& m) { return m.element(which, at.run(m)); }};
}

Piece<double> ExpressionGenerator::real(int depth) {
  if (depth == 0) return leaf();
  const std::pair both{real(depth - 1), real(static_cast<int>(pick(depth)))};
  switch (pick(10)) {
    case 0: return combine<double>("({} + {})", both, std::plus<>());
    case 1: return combine<double>("({} - {})", both, std::minus<>());
    case 2: return combine<double>("({} * 0.3 - {})", both, [](double a, double b) { return a * 0.3 - b; });
    case 3:
      return combine<double>("({} / (abs({}) + 0.5))", both,
                             [](double a, double b) { return a / (std::abs(b) + 0.5); });
    case 4:
      return combine<double>("max({}, {})", both,
                             [](double a, double b) { return std::isnan(b) ? b : std::max(a, b); });
    case 5:
      return combine<double>("min({}, floor({}))", both, [](double a, double b) {
        return std::isnan(b) ? b : std::min(a, std::floor(b));
      });
    case 6:
      return combine<double>("({} + {})", std::pair{both.first, integer(2)},
                             [](double a, Int b) { return a + static_cast<double>(b); });
    case 7:
      return {fmt::format("(if r0 > 0 then sqrt(r0) else {})", both.first.text),
              [both](Machine& m) { return m.reals[0] > 0 ? std::sqrt(m.reals[0]) : both.first.run(m); }};
    default: break;
  }
  const Piece<bool> test = condition(depth - 1);
  return {fmt::format("(if {} then {} else {})", test.text, both.first.text, both.second.text),
          [=](Machine& m) { return test.run(m) ? both.first.run(m) : both.second.run(m); }};
}

// Now and then it may be one outside, at either end.
Piece<Int> ExpressionGenerator::shared_index(const std::string& size) {
  if (size == "length" && !line_positions.empty() && pick(4) != 0) {
    const Piece<Int> position = variable(line_positions[pick(line_positions.size())]);
    const Int shift = pick(6) == 0 ? 2 * small(2) - 1 : 0;
    return shift == 0 ? position
                      : combine<Int>("{} + {}", std::pair{position, literal(shift)}, std::plus<>());
  }
  const Piece<Int> raw = integer(1);
  if (pick(12) != 0) return combine<Int>("{} % {}", std::pair{raw, variable(size)}, floored_remainder);
  const Int shift = small(2);
  return {fmt::format("({} + k) % ({} + 1) - {}", raw.text, size, shift),
          [=](Machine& m) { return floored_remainder(raw.run(m) + m.ints["k"], m.ints[size] + 1) - shift; }};
}

Piece<double> ExpressionGenerator::shared_element() {
  const std::size_t form = pick(4);
  if (form == 0) {
    const Piece<Int> row = shared_index("rows");
    const Piece<Int> column = shared_index("columns");
    constexpr std::array spellings = {"grid[{0}, {1}]", "grid[{0}][{1}]", "grid[.., {1}][{0}]"};
    return {fmt::format(fmt::runtime(spellings.at(pick(spellings.size()))), row.text, column.text),
            [=](Machine& m) {
              const Int first = checked_index(row.run(m), m.shared->rows) * m.shared->columns;
              return m.shared->grid[first + checked_index(column.run(m), m.shared->columns)];
            }};
  }
  const Piece<Int> at = shared_index("length");
  if (form == 1) {
    return {fmt::format("line[picks[{}]]", at.text), [=](Machine& m) {
              return checked_element(m.shared->line,
                                     static_cast<Int>(checked_element(m.shared->picks, at.run(m))));
            }};
  }
  return {fmt::format("line[{}]", at.text),
          [=](Machine& m) { return checked_element(m.shared->line, at.run(m)); }};
}

// The index is often far outside, in the arm not taken. Now and then the guard is out by one.
Piece<double> ExpressionGenerator::guarded_element() {
  const Piece<Int> at = integer(2);
  const Int slack = pick(8) == 0 ? 1 : 0;
  return {fmt::format("(if 0 <= {0} + k {1} length then line[{0} + k] else r1)", at.text,
                      slack == 0 ? "<" : "<="),
          [=](Machine& m) {
            const Int index = at.run(m) + m.ints["k"];
            const bool passes = index >= 0 && index < m.ints["length"] + slack;
            return passes ? checked_element(m.shared->line, index) : m.reals[1];
          }};
}

// The elements are small multiples of 1/8, so their sums are exact in any order.
Piece<double> ExpressionGenerator::shared_reduction() {
  if (pick(2) == 0) {
    return {"sum(2 * grid)", [](Machine& m) {
              return 2 * std::accumulate(m.shared->grid.begin(), m.shared->grid.end(), 0.0);
            }};
  }
  const Piece<Int> skipped = integer(1);
  return {fmt::format("sum(line[j] for j in 0..len(line) if j != {})", skipped.text), [=](Machine& m) {
            double total = 0;
            for (Int j = 0; j < m.ints["length"]; ++j) total += j != skipped.run(m) ? m.shared->line[j] : 0;
            return total;
          }};
}

}  // namespace kernelc::testing
