#include "compiler/solve/problem/feedback.hpp"

#include <algorithm>
#include <utility>

#include "dsl/operation.hpp"

namespace kernelc::solve {
namespace {

/// The terms of one sign in a sum: whether there are any, and the states that they depend on.
struct Terms {
  bool exist = false;
  std::uint64_t states = 0;

  Terms operator|(Terms other) const { return {exist || other.exist, states | other.states}; }
  Terms operator*(Terms other) const { return exist && other.exist ? *this | other : Terms{}; }
  bool operator==(const Terms&) const = default;
};

struct SignedSum {
  Terms gains;
  Terms losses;
  bool changes = false;
  bool is_nonlinear = false;

  SignedSum operator|(const SignedSum& other) const {
    return {gains | other.gains, losses | other.losses, changes || other.changes,
            is_nonlinear || other.is_nonlinear};
  }
  SignedSum operator-() const { return {losses, gains, changes, is_nonlinear}; }
  SignedSum operator*(const SignedSum& other) const {
    return {gains * other.gains | losses * other.losses, gains * other.losses | losses * other.gains,
            changes || other.changes, is_nonlinear || other.is_nonlinear || (changes && other.changes)};
  }
  bool operator==(const SignedSum&) const = default;
};

SignedSum sum_of_node(const ir::Node& node, const ir::ValueMap<SignedSum>& sums) {
  const auto of = [&](std::size_t operand) { return sums[node[operand]]; };
  switch (node.op) {
    case ir::Op::constant: {
      const double value = is_real(node.type) ? ir::Scalar{node.immediate}.real() : 1;
      return {{value > 0}, {value < 0}};
    }
    case ir::Op::negate: return -of(0);
    case ir::Op::add: return of(0) | of(1);
    case ir::Op::subtract: return of(0) | -of(1);
    case ir::Op::multiply: return of(0) * of(1);
    case ir::Op::divide: return of(0) * of(1) * SignedSum{{true}, {}, of(1).changes};
    case ir::Op::select: return (of(1) | of(2)) * SignedSum{{true}, {}, of(0).changes};
    default: break;
  }
  SignedSum any;
  for (const ir::Value operand : node.operands()) any = any | sums[operand];
  const Terms all = Terms{true} | any.gains | any.losses;
  const bool keeps_sign =
      !any.losses.exist && node.op != ir::Op::table && node.op != ir::Op::element &&
      (node.op != ir::Op::maths || static_cast<dsl::Maths>(node.immediate) == dsl::Maths::pow);
  const bool is_positive =
      keeps_sign || (node.op == ir::Op::maths && static_cast<dsl::Maths>(node.immediate) == dsl::Maths::exp);
  return {all, is_positive ? Terms{} : all, any.changes, any.changes};
}

/// What comes out of a branch, a loop or a buffer is any of the things that go in.
SignedSum sum_of_join(const std::vector<ir::Edge>& edges, const ir::ValueMap<SignedSum>& sums) {
  SignedSum any;
  bool choice_changes = false;
  for (const ir::Edge& edge : edges) {
    if (edge.kind == ir::Edge::Kind::copy || (edge.kind == ir::Edge::Kind::operand && edge.position == 1))
      any = any | sums[edge.from];
    else
      choice_changes |= sums[edge.from].changes;
  }
  return any * SignedSum{{true}, {}, choice_changes};
}

ir::ValueMap<SignedSum> signed_sums(const ir::Function& function, const ir::Dataflow& flow,
                                    const ir::Values& states, const ir::Values& derivatives,
                                    const ir::Values& changing) {
  ir::ValueMap<SignedSum> sums(flow.size(), {});
  for (std::size_t i = 0; i < states.size(); ++i)
    sums[states[i]] = {{true, std::uint64_t{1} << i % 64}, {}, true};
  for (const ir::Value value : changing) sums[value] = {{true}, {}, true};
  const ir::ValueMap<SignedSum> given = sums;
  for (bool has_changed = true; std::exchange(has_changed, false);) {
    // A state whose losses go on without it can pass 0.
    for (std::size_t i = 0; i < states.size(); ++i) {
      const Terms losses = sums[derivatives[i]].losses;
      if (!losses.exist || (losses.states >> i % 64 & 1) != 0 || sums[states[i]].losses.exist) continue;
      sums[states[i]].losses = sums[states[i]].gains;
      has_changed = true;
    }
    for (std::size_t i = 0; i < flow.size(); ++i) {
      const auto value = static_cast<ir::Value>(i);
      if (given[value].changes) continue;
      const ir::Op op = i < function.nodes.size() ? function[value].op : ir::Op::result;
      const bool joins =
          op == ir::Op::result || op == ir::Op::parameter || op == ir::Op::load || op == ir::Op::store;
      const SignedSum sum = sums[value] | (joins ? sum_of_join(flow.inputs_of(value), sums)
                                                 : sum_of_node(function[value], sums));
      has_changed |= std::exchange(sums[value], sum) != sum;
    }
  }
  return sums;
}

}  // namespace

bool has_changing_gains(const ir::Function& function, const ir::Dataflow& flow, const ir::Values& states,
                        const ir::Values& derivatives, const ir::Values& changing) {
  const ir::ValueMap<SignedSum> sums = signed_sums(function, flow, states, derivatives, changing);
  return std::ranges::any_of(derivatives, [&](ir::Value slope) {
    return sums[slope].gains.states != 0 && sums[slope].is_nonlinear;
  });
}

std::vector<bool> find_regrowth(const ir::Function& function, const ir::Dataflow& flow,
                                const ir::Values& states, const ir::Values& derivatives,
                                const ir::Values& changing) {
  const ir::ValueMap<SignedSum> sums = signed_sums(function, flow, states, derivatives, changing);
  std::vector<std::uint64_t> fed_by;
  for (const ir::Value derivative : derivatives) fed_by.push_back(sums[derivative].gains.states);
  const auto feeds = [&](std::size_t from, std::size_t to) { return (fed_by[to] >> from & 1) != 0; };
  for (std::size_t via = 0; via < states.size(); ++via) {
    for (std::size_t to = 0; to < states.size(); ++to) fed_by[to] |= feeds(via, to) ? fed_by[via] : 0;
  }
  std::vector<bool> regrows(states.size());
  for (std::size_t i = 0; i < states.size(); ++i) {
    for (std::size_t j = 0; j < states.size(); ++j)
      regrows[i] = regrows[i] || (feeds(i, j) && feeds(j, i) && sums[derivatives[j]].is_nonlinear);
  }
  return regrows;
}

}  // namespace kernelc::solve
