#include "dsl/order_conditions.hpp"

#include <algorithm>
#include <cmath>

namespace kernelc::dsl {
namespace {

// Fractions of many digits grow too fast to multiply exactly, and need not be.
constexpr int working_bits = 512;
constexpr double working_error = 1e-100;

mpq_class convert(const mpq_class& x, const mpq_class& /*like*/) { return x; }
mpf_class convert(const mpq_class& x, const mpf_class& /*like*/) { return {x, working_bits}; }

/// A value and a bound on its error.
template <class Value>
struct Ball {
  Value centre;
  double radius = 0;

  [[nodiscard]] Ball operator*(const Ball& other) const {
    return {centre * other.centre, std::abs(centre.get_d()) * other.radius +
                                       (std::abs(other.centre.get_d()) + other.radius) * radius};
  }
};

template <class Value>
class Prover {
  using Vector = std::vector<Ball<Value>>;

  /// Each tree is a smaller one with one more subtree grafted on its root. Grafting in ascending order of
  /// subtree makes each tree once.
  struct Tree {
    int nodes;
    std::size_t last_graft;
    mpz_class density;  ///< Butcher's gamma: the condition is b . stages = 1 / density
    Vector stages;      ///< the elementary weight at each stage
    Vector as_subtree;  ///< a . stages
  };

 public:
  Prover(const std::vector<Coefficients>& a, const Weights& weights, Value zero)
      : zero_(std::move(zero)), b_(balls(weights.b)), order_(weights.order) {
    for (const Coefficients& row : a) a_.push_back(balls(row));
  }

  OrderProof run(double slack) {
    double largest = 0;
    for (int nodes = 1; nodes <= order_; ++nodes) {
      for (Tree& tree : grow(nodes)) {
        const Ball<Value> sum = dot(b_, tree.stages);
        const Value residual = sum.centre - convert(mpq_class(1, tree.density), zero_);
        if (abs(residual) > sum.radius + slack) return {nodes - 1, residual.get_d()};
        largest = std::max(largest, std::abs(residual.get_d()));
        if (nodes == order_) continue;
        for (const Vector& row : a_) tree.as_subtree.push_back(dot(row, tree.stages));
        trees_.push_back(std::move(tree));
      }
    }
    return {order_, largest};
  }

 private:
  [[nodiscard]] Vector balls(const Coefficients& numbers) const {
    Vector result;
    for (const Number& number : numbers) result.push_back({convert(number.value, zero_), number.radius});
    return result;
  }

  [[nodiscard]] Ball<Value> dot(const Vector& row, const Vector& stages) const {
    Ball<Value> sum{zero_};
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (row[i].centre == 0) continue;
      const Ball<Value> term = row[i] * stages[i];
      sum.centre += term.centre;
      sum.radius += term.radius;
    }
    return sum;
  }

  [[nodiscard]] std::vector<Tree> grow(int nodes) const {
    if (nodes == 1) return {Tree{1, 0, 1, Vector(b_.size(), {convert(1, zero_)}), {}}};
    std::vector<Tree> grown;
    for (const Tree& stock : trees_) {
      const auto grafts = std::ranges::equal_range(trees_, nodes - stock.nodes, {}, &Tree::nodes);
      for (auto graft = grafts.begin(); graft != grafts.end(); ++graft) {
        const auto index = static_cast<std::size_t>(graft - trees_.begin());
        if (index < stock.last_graft) continue;
        Tree tree{nodes, index, stock.density / stock.nodes * graft->density * nodes, {}, {}};
        for (std::size_t i = 0; i < b_.size(); ++i)
          tree.stages.push_back(stock.stages[i] * graft->as_subtree[i]);
        grown.push_back(std::move(tree));
      }
    }
    return grown;
  }

  Value zero_;
  std::vector<Vector> a_;
  Vector b_;
  int order_;
  std::vector<Tree> trees_;
};

bool is_exact(const Coefficients& row) {
  return std::ranges::all_of(row, [](const Number& number) { return number.radius == 0; });
}

}  // namespace

OrderProof prove_order(const std::vector<Coefficients>& a, const Weights& weights) {
  if (is_exact(weights.b) && std::ranges::all_of(a, is_exact)) return Prover(a, weights, mpq_class(0)).run(0);
  return Prover(a, weights, mpf_class(0, working_bits)).run(working_error);
}

}  // namespace kernelc::dsl
