#include "dsl/order_conditions.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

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

/// A method as the order conditions see it. A Rosenbrock method's Jacobian reaches only the nodes that have
/// one child (Hairer and Wanner, Solving Ordinary Differential Equations II, section IV.7).
struct Method {
  std::vector<Coefficients> to_sibling;
  std::vector<Coefficients> to_only_child;  ///< empty if it is the same
  /// One row, or for dense output one for each power of theta from the first.
  std::vector<Coefficients> weights;
  bool is_dense = false;
  int order = 0;
};

Method with_stages_of(const Tableau& tableau, Method method) {
  if (!tableau.rosenbrock) {
    method.to_sibling.insert(method.to_sibling.begin(), tableau.a.begin(), tableau.a.end());
    return method;
  }
  for (Coefficients& row : method.weights) row = untransformed(row, *tableau.rosenbrock);
  for (Coefficients row : tableau.a) {
    method.to_sibling.push_back(untransformed(row, *tableau.rosenbrock));
    row.emplace_back(1);
    method.to_only_child.push_back(untransformed(row, *tableau.rosenbrock));
  }
  return method;
}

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
    Vector as_stock;    ///< `stages` once the root has further children, if that differs
  };

 public:
  Prover(const Method& method, Value zero)
      : zero_(std::move(zero)), is_dense_(method.is_dense), order_(method.order) {
    for (const Coefficients& row : method.weights) b_.push_back(balls(row));
    for (const Coefficients& row : method.to_sibling) a_.push_back(balls(row));
    for (const Coefficients& row : method.to_only_child) to_only_child_.push_back(balls(row));
  }

  OrderProof run(double slack) {
    double largest = 0;
    for (int nodes = 1; nodes <= order_; ++nodes) {
      for (Tree& tree : grow(nodes)) {
        for (int power = 1; power <= std::ssize(b_); ++power) {
          const Ball<Value> sum = dot(b_[power - 1], tree.stages);
          const mpq_class exact = is_dense_ && power != nodes ? mpq_class(0) : mpq_class(1, tree.density);
          const Value residual = sum.centre - convert(exact, zero_);
          if (abs(residual) > sum.radius + slack) return {nodes - 1, residual.get_d()};
          largest = std::max(largest, std::abs(residual.get_d()));
        }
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
    if (nodes == 1) return {Tree{1, 0, 1, Vector(a_.size(), {convert(1, zero_)}), {}}};
    std::vector<Tree> grown;
    for (const Tree& stock : trees_) {
      const auto grafts = std::ranges::equal_range(trees_, nodes - stock.nodes, {}, &Tree::nodes);
      for (auto graft = grafts.begin(); graft != grafts.end(); ++graft) {
        const auto index = static_cast<std::size_t>(graft - trees_.begin());
        if (index < stock.last_graft) continue;
        Tree tree{nodes, index, stock.density / stock.nodes * graft->density * nodes, {}, {}};
        const Vector& base = stock.as_stock.empty() ? stock.stages : stock.as_stock;
        for (std::size_t i = 0; i < a_.size(); ++i) tree.stages.push_back(base[i] * graft->as_subtree[i]);
        if (stock.nodes == 1 && !to_only_child_.empty()) {
          tree.as_stock = std::exchange(tree.stages, {});
          for (const Vector& row : to_only_child_) tree.stages.push_back(dot(row, graft->stages));
        }
        grown.push_back(std::move(tree));
      }
    }
    return grown;
  }

  Value zero_;
  std::vector<Vector> a_;
  std::vector<Vector> to_only_child_;
  std::vector<Vector> b_;
  bool is_dense_;
  int order_;
  std::vector<Tree> trees_;
};

bool is_exact(const Coefficients& row) {
  return std::ranges::all_of(row, [](const Number& number) { return number.radius == 0; });
}

OrderProof prove(const Method& method) {
  if (std::ranges::all_of(method.weights, is_exact) && std::ranges::all_of(method.to_sibling, is_exact) &&
      std::ranges::all_of(method.to_only_child, is_exact))
    return Prover(method, mpq_class(0)).run(0);
  return Prover(method, mpf_class(0, working_bits)).run(working_error);
}

}  // namespace

OrderProof prove_order(const Tableau& tableau, const Weights& weights) {
  return prove(with_stages_of(tableau, {.weights = {weights.b}, .order = weights.order}));
}

OrderProof prove_order(const Tableau& tableau, const DenseOutput& dense) {
  Method method{.to_sibling = dense.a, .is_dense = true, .order = dense.order};
  while (method.weights.size() < std::max<std::size_t>(dense.degree(), dense.order))
    method.weights.push_back(dense.weights_of_power(method.weights.size() + 1));
  return prove(with_stages_of(tableau, std::move(method)));
}

// The slopes are (1 / gamma - coupling) times the stages, so this is a triangular solve.
Coefficients untransformed(Coefficients weights, const Rosenbrock& method) {
  for (std::size_t i = weights.size(); i-- > 0;) {
    weights[i] = weights[i] * method.gamma;
    for (std::size_t j = 0; j < i; ++j) weights[j] = weights[j] + weights[i] * method.coupling[i][j];
  }
  return weights;
}

}  // namespace kernelc::dsl
