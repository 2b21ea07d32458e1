#include "compiler/gradient/trips.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "compiler/ir/evaluate.hpp"

namespace kernelc::gradient {
namespace {

using namespace ir;

/// Runs a nest on the ints and bools that need no input. It takes both arms of any other branch.
class TripCounter {
 public:
  TripCounter(const AdjointFlow& adjoints, std::int64_t most)
      : adjoints_(adjoints), function_(adjoints.function), most_(most), left_(most) {}

  Trips count(Value loop) {
    run_loop(loop);
    if (left_ < 0) return {};
    for (const Value open : open_) function_.walk({{open}}, [&](Value inner) { trips_.erase(inner); });
    return std::move(trips_);
  }

 private:
  using Known = std::optional<Scalar>;

  [[nodiscard]] Known known(Value value) const {
    const auto found = known_.find(value);
    return found != known_.end() ? found->second : function_.constant(value);
  }

  void assign(const Values& to, const Values& from) {
    std::vector<Known> values;
    for (const Value value : from) values.push_back(known(value));
    for (std::size_t i = 0; i < to.size(); ++i) known_[to[i]] = values[i];
  }

  void forget(const Values& values) {
    for (const Value value : values) known_[value].reset();
  }

  void run(const Region& region) {
    for (const Value value : region.nodes) {
      const Node& node = function_[value];
      if (node.op == Op::branch) run_branch(value);
      if (node.op == Op::loop) run_loop(value);
      if (node.type == Type::i64 || node.type == Type::boolean) known_[value] = work_out(node);
    }
  }

  [[nodiscard]] Known work_out(const Node& node) const {
    std::array<Scalar, 3> operands{};
    for (std::size_t i = 0; i < node.operands().size(); ++i) {
      const Known operand = known(node[i]);
      if (!operand) return std::nullopt;
      operands.at(i) = *operand;
    }
    if (can_evaluate(node.op)) return evaluate(function_, node, operands, MathsFamily::without_fma);
    if (node.op != Op::table) return std::nullopt;
    const std::vector<Scalar>& contents = function_.buffers[node.immediate].contents;
    const auto position = static_cast<std::size_t>(operands[0].bits);
    return position < contents.size() ? Known(contents[position]) : std::nullopt;
  }

  void run_branch(Value branch) {
    const Control& parts = function_.control(branch);
    const Known condition = known(function_[branch][0]);
    forget(parts.results);
    for (const Region* arm : {&parts.body, &parts.otherwise}) {
      const bool may_run = !condition || (condition->bits != 0) == (arm == &parts.body);
      may_run ? run(*arm) : pass_over(*arm);
      if (may_run && condition) assign(parts.results, arm->yields);
    }
  }

  void pass_over(const Region& region) {
    for (const Value value : region.nodes) {
      if (function_[value].op == Op::loop) trips_[value].push_back(0);
      if (function_[value].op != Op::branch) continue;
      pass_over(function_.control(value).body);
      pass_over(function_.control(value).otherwise);
    }
  }

  void run_loop(Value loop) {
    const Control& parts = function_.control(loop);
    const Known first = known(function_[loop][0]);
    const Known end = known(function_[loop][1]);
    forget(parts.results);
    if (!adjoints_.has_work(loop)) return;
    if (!first || !end ||
        static_cast<double>(end->bits) - static_cast<double>(first->bits) > static_cast<double>(most_)) {
      open_.insert(loop);
      return;
    }
    const std::int64_t trips = std::max<std::int64_t>(end->bits - first->bits, 0);
    const bool is_innermost =
        std::ranges::none_of(parts.body.nodes, [&](Value value) { return is_control(function_[value].op); });
    const std::int64_t taken = is_innermost ? trips : iterate(parts, first->bits, trips);
    trips_[loop].push_back(taken);
    left_ -= taken;
  }

  std::int64_t iterate(const Control& loop, std::int64_t first, std::int64_t trips) {
    assign(loop.parameters, loop.initial);
    std::int64_t taken = 0;
    bool is_certain = true;
    for (; taken < trips && left_ >= 0; ++taken) {
      const Known goes_on = known(loop.parameters[0]);
      if (goes_on && goes_on->bits == 0) break;
      is_certain &= goes_on.has_value();
      known_[loop.index] = Scalar{first + taken};
      run(loop.body);
      assign(loop.parameters, loop.body.yields);
    }
    if (is_certain) assign(loop.results, loop.parameters);
    return taken;
  }

  const AdjointFlow& adjoints_;
  const Function& function_;
  std::int64_t most_;
  std::int64_t left_;
  std::unordered_map<Value, Known> known_;
  std::set<Value> open_;
  Trips trips_;
};

}  // namespace

Trips count_trips(const AdjointFlow& adjoints, Value loop, std::int64_t most) {
  return TripCounter(adjoints, most).count(loop);
}

}  // namespace kernelc::gradient
