#include "compiler/solve/problem/feedback.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "dsl/operation.hpp"

namespace kernelc::solve {
namespace {

/// States are followed this many at a time.
constexpr std::size_t batch = 64;

/// The terms of one sign in a sum: whether there are any, and the states of a batch that they depend on.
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

/// Who feeds whom.
class Feeding {
 public:
  Feeding(const ir::Function& function, const ir::Dataflow& flow, const ir::Values& states,
          const ir::Values& derivatives, const ir::Values& changing)
      : function_(function),
        flow_(flow),
        states_(states),
        derivatives_(derivatives),
        changing_(changing),
        passes_zero_(states.size()) {
    for (std::vector<bool> assumed; std::exchange(assumed, passes_zero_) != passes_zero_;) {
      feeds = fed_by = Graph(states.size());
      for (std::size_t first = 0; first < states.size(); first += batch) follow_batch(first);
    }
  }

  using Graph = std::vector<std::vector<std::size_t>>;
  Graph feeds;
  Graph fed_by;
  std::vector<bool> is_nonlinear;

 private:
  void follow_batch(std::size_t first) {
    const std::size_t end = std::min(first + batch, states_.size());
    const ir::ValueMap<SignedSum> sums = signed_sums(first, end);
    is_nonlinear.clear();
    for (std::size_t to = 0; to < states_.size(); ++to) {
      const SignedSum& slope = sums[derivatives_[to]];
      is_nonlinear.push_back(slope.is_nonlinear);
      for (std::uint64_t rest = slope.gains.states; rest != 0; rest &= rest - 1) {
        fed_by[to].push_back(first + std::countr_zero(rest));
        feeds[fed_by[to].back()].push_back(to);
      }
      // A state whose losses go on without it can pass 0.
      if (first <= to && to < end && slope.losses.exist && (slope.losses.states >> (to - first) & 1) == 0)
        passes_zero_[to] = true;
    }
  }

  [[nodiscard]] ir::ValueMap<SignedSum> signed_sums(std::size_t first, std::size_t end) const {
    ir::ValueMap<SignedSum> sums(flow_.size(), {});
    for (std::size_t i = 0; i < states_.size(); ++i) {
      const Terms itself{true, first <= i && i < end ? std::uint64_t{1} << (i - first) : 0};
      sums[states_[i]] = {itself, passes_zero_[i] ? itself : Terms{}, true};
    }
    for (const ir::Value value : changing_) sums[value] = {{true}, {}, true};
    const ir::ValueMap<SignedSum> given = sums;
    for (bool has_changed = true; std::exchange(has_changed, false);) {
      for (std::size_t i = 0; i < flow_.size(); ++i) {
        const auto value = static_cast<ir::Value>(i);
        if (given[value].changes) continue;
        const ir::Op op = i < function_.nodes.size() ? function_[value].op : ir::Op::result;
        const bool joins =
            op == ir::Op::result || op == ir::Op::parameter || op == ir::Op::load || op == ir::Op::store;
        const SignedSum sum = sums[value] | (joins ? sum_of_join(flow_.inputs_of(value), sums)
                                                   : sum_of_node(function_[value], sums));
        has_changed |= std::exchange(sums[value], sum) != sum;
      }
    }
    return sums;
  }

  const ir::Function& function_;
  const ir::Dataflow& flow_;
  const ir::Values& states_;
  const ir::Values& derivatives_;
  const ir::Values& changing_;
  std::vector<bool> passes_zero_;
};

/// By one edge or more.
std::vector<bool> reached_from(std::size_t start, const Feeding::Graph& graph) {
  std::vector<bool> is_reached(graph.size());
  for (std::vector<std::size_t> open = graph[start]; !open.empty();) {
    const std::size_t state = open.back();
    open.pop_back();
    if (is_reached[state]) continue;
    is_reached[state] = true;
    open.insert(open.end(), graph[state].begin(), graph[state].end());
  }
  return is_reached;
}

}  // namespace

std::vector<bool> find_regrowth(const ir::Function& function, const ir::Dataflow& flow,
                                const ir::Values& states, const ir::Values& derivatives,
                                const ir::Values& changing) {
  const Feeding feeding(function, flow, states, derivatives, changing);
  std::vector<bool> regrows(states.size());
  for (std::size_t i = 0; i < states.size(); ++i) {
    if (!feeding.is_nonlinear[i] || regrows[i]) continue;
    const std::vector<bool> downstream = reached_from(i, feeding.feeds);
    if (!downstream[i]) continue;
    const std::vector<bool> upstream = reached_from(i, feeding.fed_by);
    for (std::size_t j = 0; j < states.size(); ++j) regrows[j] = regrows[j] || (downstream[j] && upstream[j]);
  }
  return regrows;
}

}  // namespace kernelc::solve
