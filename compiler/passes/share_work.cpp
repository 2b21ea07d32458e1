#include <algorithm>
#include <utility>

#include "compiler/ir/input_groups.hpp"
#include "compiler/ir/phases.hpp"
#include "compiler/ir/rewriter.hpp"
#include "compiler/ir/shared_words.hpp"
#include "compiler/ir/term.hpp"
#include "compiler/ir/work.hpp"
#include "compiler/passes/passes.hpp"

namespace kernelc::passes {
namespace {

using namespace ir;
using Group = InputGroups::Group;
using Guards = std::vector<InputGroups::Guard>;

/// A group that is worth sharing has a run of words: whether the task has done it, and then what it yields.
class WorkSharer : public Rewriter {
 public:
  WorkSharer(const Function& function, Device device)
      : Rewriter(function), device_(device), found_(source, uses) {
    InputGroups::Inputs all_inputs;
    for (const Group& group : found_.groups) all_inputs.insert(group.inputs.begin(), group.inputs.end());
    bool draws = false;
    source.walk(source.body,
                [&](Value value) { draws |= source[value].op == Op::sample_index && uses[value] > 0; });

    std::int64_t next_word = shared_words::values;
    for (const Group& group : found_.groups) {
      const std::int64_t words = 1 + std::ssize(group.region.yields);
      // A run of samples that are all alike is not worth a second copy of the code.
      const bool makes_all_alike = !draws && !group.inputs.empty() && group.inputs == all_inputs;
      const bool is_worth_it = words > 1 && !makes_all_alike && saves_time(group) &&
                               next_word + words <= shared_words::values + abi::most_shared_values;
      first_words_.push_back(is_worth_it ? std::optional(std::exchange(next_word, next_word + words))
                                         : std::nullopt);
    }
  }

 private:
  [[nodiscard]] bool saves_time(const Group& group) const {
    constexpr double least_saving = 16;
    bool has_open_loop = false;
    source.walk(group.region, [&](Value value) {
      has_open_loop |= source[value].op == Op::loop && !source.constant(source[value][1]);
    });
    return has_open_loop ||
           work_in(source, group.region) >= least_saving + static_cast<double>(group.region.yields.size());
  }

  Value rewrite(Value /*old*/, const Node& node) override {
    return node.op == Op::demand || node.op == Op::note ? node[0] : build.add(node);
  }

  void copy_nodes(const Region& region) override {
    if (is_in_task_) return Rewriter::copy_nodes(region);
    if (&region == &source.body) add_tasks();
    for (const InputGroups::Stretch& stretch : found_.stretches.at(&region)) {
      for (const std::size_t group : stretch.groups)
        take_or_compute(found_.groups[group], first_words_[group]);
      for (const Value node : stretch.rest) copy_node(node);
    }
  }

  void add_tasks() {
    is_in_task_ = true;
    if (device_ == Device::cpu) {
      for (const Phases::Task& task : Phases(source).tasks) Rewriter::copy_nodes(task.region);
    }
    only_if(build.access(Op::task, Type::boolean, abi::shared_work), [&] {
      share(source.body);
      for (const InputGroups::Demand& demand : found_.demands) test(demand);
    });
    is_in_task_ = false;
  }

  // The groups of all regions are laid end to end. Those that nothing published needs are dead.
  void share(const Region& region) {
    for (const InputGroups::Stretch& stretch : found_.stretches.at(&region)) {
      for (const std::size_t group : stretch.groups)
        compute_if_shared(found_.groups[group], first_words_[group]);
      Values nodes = stretch.rest;
      for (const std::size_t group : stretch.groups)
        std::ranges::copy(found_.groups[group].region.nodes, std::back_inserter(nodes));
      for (const Value node : nodes) {
        if (!is_control(source[node].op)) continue;
        share(source.control(node).body);
        share(source.control(node).otherwise);
      }
    }
  }

  void only_if(Value condition, const std::function<void()>& action) {
    const auto arm = [&] {
      action();
      return Values{};
    };
    build.branch(condition, arm, [] { return Values{}; });
  }

  Term are_shared(const InputGroups::Inputs& inputs) {
    Term all(build, build.boolean(true));
    for (const std::int64_t input : inputs)
      all = all && Term(build, build.access(Op::is_shared, Type::boolean, input));
    return all;
  }

  /// Whether the inputs are shared, and no guard is known to keep every sample away.
  Term applies(const InputGroups::Inputs& inputs, const Guards& guards) {
    Term all = are_shared(inputs);
    for (const InputGroups::Guard& guard : guards) {
      const Term condition(build, translate(guard.condition));
      const Term lets_in = guard.holds ? condition : !condition;
      all = all && (lets_in || !are_shared(guard.inputs));
    }
    return all;
  }

  Values compute(const Group& group) {
    Rewriter::copy_nodes(group.region);
    Values yields;
    for (const Value old : group.region.yields) yields.push_back(translate(old));
    return yields;
  }

  void define_yields(const Group& group, const Values& values) {
    for (std::size_t i = 0; i < values.size(); ++i) define(group.region.yields[i], values[i]);
  }

  void compute_if_shared(const Group& group, std::optional<std::int64_t> word) {
    const Value is_done = applies(group.inputs, group.guards);
    Values unset;
    for (const Value old : group.region.yields) unset.push_back(build.constant(source[old].type, {}));
    const Values values = build.branch(is_done, [&] { return compute(group); }, [&] { return unset; });
    define_yields(group, values);
    if (!word) return;
    publish((*word)++, is_done);
    for (const Value value : values) publish((*word)++, value);
  }

  void take_or_compute(const Group& group, std::optional<std::int64_t> word) {
    if (!word) return Rewriter::copy_nodes(group.region);
    const auto take = [&] {
      Values values;
      for (const Value old : group.region.yields)
        values.push_back(prepared(*word + 1 + std::ssize(values), source[old].type));
      return values;
    };
    const Value is_done = group.inputs.empty() ? build.boolean(true) : prepared(*word, Type::boolean);
    define_yields(group, build.branch(is_done, take, [&] { return compute(group); }));
  }

  void test(const InputGroups::Demand& demand) {
    const Node& node = source[demand.node];
    const Term is_tested = applies(demand.inputs, demand.guards);
    only_if(is_tested && !Term(build, translate(node[0])),
            [&] { publish(shared_words::refusal, build.integer(node.immediate + 1)); });
  }

  void publish(std::int64_t word, Value value) {
    if (is_real(build.type(value))) value = build.bitcast(build.convert(value, Type::f64), Type::i64);
    if (build.type(value) == Type::boolean)
      value = select(Term(build, value), Term(build, build.integer(1)), 0);
    build.access(Op::publish, Type::none, word, value);
  }

  Value prepared(std::int64_t word, Type type) {
    const Term bits(build, build.access(Op::prepared, Type::i64, word));
    if (type == Type::boolean) return !bits.is(0);
    return is_real(type) ? build.convert(build.bitcast(bits, Type::f64), type) : bits;
  }

  Device device_;
  InputGroups found_;
  bool is_in_task_ = false;
  std::vector<std::optional<std::int64_t>> first_words_;
};

}  // namespace

Function share_work(const Function& function, Device device) { return WorkSharer(function, device).run(); }

}  // namespace kernelc::passes
