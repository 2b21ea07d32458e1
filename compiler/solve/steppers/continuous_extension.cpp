#include "compiler/solve/steppers/continuous_extension.hpp"

#include <algorithm>

#include "compiler/solve/steppers/polynomial.hpp"

namespace kernelc::solve {
namespace {

using dsl::Coefficients;
using dsl::DenseOutput;
using dsl::Number;
using dsl::Tableau;

/// The slopes at a step's ends are enough for this order.
constexpr int hermite_order = 3;

std::size_t add_stage(const Tableau& method, DenseOutput& dense, Coefficients row, const Number& time) {
  const std::size_t stage = method.a.size() + dense.a.size();
  row.resize(stage);
  dense.a.push_back(std::move(row));
  dense.c.push_back(time);
  return stage;
}

std::size_t stage_at_end(const Tableau& method, DenseOutput& dense) {
  if (method.first_same_as_last) return method.a.size() - 1;
  for (std::size_t i = 0; i < dense.a.size(); ++i) {
    if (dsl::may_be_equal(dense.a[i], method.solution.b)) return method.a.size() + i;
  }
  return add_stage(method, dense, method.solution.b, Number(1));
}

/// A stage on the interpolant as it stands.
std::size_t stage_at(const Number& theta, const Tableau& method, DenseOutput& dense) {
  if (theta.value == 0) return 0;
  if (theta.value == 1) return stage_at_end(method, dense);
  Coefficients row;
  for (const Coefficients& weight : dense.b) row.push_back(Polynomial(weight)(theta) * theta);
  return add_stage(method, dense, std::move(row), theta);
}

// The new interpolant's slope is given at all nodes but the middle one, by stages on the old interpolant.
// Integration gains them an order. The slope at the middle is whatever makes it end at the step's result.
void raise_to(int order, const Tableau& method, DenseOutput& dense) {
  const Coefficients nodes = order == 1 ? Coefficients(1) : chebyshev_nodes(order);
  const std::size_t middle = nodes.size() / 2;
  const Polynomial free_part = Polynomial::lagrange(nodes, middle).integral();
  const Polynomial to_end = free_part * (Number(1) / free_part(Number(1)));

  std::vector<Polynomial> weights;
  for (const Number& weight : method.solution.b) weights.push_back(to_end * weight);
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    if (node == middle) continue;
    const std::size_t stage = stage_at(nodes[node], method, dense);
    const Polynomial part = Polynomial::lagrange(nodes, node).integral();
    weights.resize(method.a.size() + dense.a.size(), to_end * Number());
    weights[stage] = weights[stage] + part + to_end * -part(Number(1));
  }

  dense.order = order;
  dense.b.clear();
  for (const Polynomial& weight : weights)
    dense.b.emplace_back(weight.coefficients().begin() + 1, weight.coefficients().end());
}

}  // namespace

DenseOutput continuous_extension(const Tableau& method) {
  const int order = method.solution.order;
  if (method.dense && method.dense->order >= order - 1) return *method.dense;
  DenseOutput dense;
  if (method.dense && method.dense->order > hermite_order) {
    dense = *method.dense;
  } else {
    raise_to(std::min(order, hermite_order), method, dense);
  }
  while (dense.order < order - 1) raise_to(dense.order + 1, method, dense);
  return dense;
}

}  // namespace kernelc::solve
