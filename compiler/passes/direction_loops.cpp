#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "compiler/ir/rewriter.hpp"
#include "compiler/ir/slopes.hpp"
#include "compiler/passes/passes.hpp"

namespace kernelc::passes {
namespace {

using namespace ir;

/// The tangents of a block, which is a stretch of nodes with no control in it, are made by one loop over the
/// directions at its end. Those that outlive the block lie in buffers, with one element for each direction.
class DirectionLooper : public Rewriter {
 public:
  DirectionLooper(const Function& function, std::int64_t directions)
      : Rewriter(function),
        directions_(directions),
        is_active_(flow.smooth_dependents([&](Value value) { return is_mark(source[value]); })),
        block_(source.map(0)),
        outlives_block_(source.map(false)) {
    number_blocks(source.body);
    source.walk(source.body, [&](Value user) {
      if (uses[user] == 0 || direct_reads_.contains(user)) return;
      source.each_read(user, [&](Value read) {
        if (block_[read] != block_[user]) outlives_block_[read] = true;
      });
    });
  }

 private:
  struct Pending {
    Value old;
    Node node;
    Value value;
    Origin origin;
  };
  /// The tangents of `old` go to a buffer.
  struct Copy {
    BufferId to;
    Value old;
  };

  [[nodiscard]] bool is_mark(const Node& node) const {
    return node.op == Op::vary && node.immediate < directions_;
  }

  // Marks, derivatives and controls stand between blocks.
  void number_blocks(const Region& region) {
    ++blocks_;
    std::unordered_set<Value> fresh_loads;
    std::unordered_map<BufferId, Values> loads;
    for (const Value value : region.nodes) {
      const Node& node = source[value];
      if (node.op == Op::derivative && fresh_loads.contains(node[0])) direct_reads_.insert(value);
      if (node.op == Op::load) loads[node.immediate].push_back(*fresh_loads.insert(value).first);
      if (node.op == Op::store) {
        for (const Value load : std::exchange(loads[node.immediate], {})) fresh_loads.erase(load);
      }
      const bool stands_between = is_control(node.op) || node.op == Op::derivative || is_mark(node);
      block_[value] = stands_between ? ++blocks_ : blocks_;
      if (is_control(node.op)) {
        fresh_loads.clear();
        number_blocks(source.control(value).body);
        number_blocks(source.control(value).otherwise);
      }
      if (stands_between) ++blocks_;
    }
  }

  BufferId add_home(Value old) { return homes_[old] = build.add_buffer({source[old].type, directions_}); }

  BufferId tangent_buffer(BufferId old) {
    const auto [buffer, is_new] = tangent_buffers_.try_emplace(old);
    if (is_new) {
      Buffer tangents = source.buffers[old];
      tangents.size *= directions_;
      buffer->second = build.add_buffer(std::move(tangents));
    }
    return buffer->second;
  }

  Value place_of(Value element, Value direction) {
    return build(Op::add, build(Op::multiply, element, build.integer(directions_)), direction);
  }

  std::optional<Term> tangent(Value old, Value direction) {
    if (const auto made = made_.find(old); made != made_.end()) return Term(build, made->second);
    const auto home = homes_.find(old);
    if (home == homes_.end()) return std::nullopt;
    return Term(build, made_[old] = build.load(home->second, direction));
  }

  Value tangent_or_zero(Value old, Value direction) {
    const std::optional<Term> found = tangent(old, direction);
    return found ? Value{*found} : build.real(source[old].type, 0);
  }

  void differentiate(const Pending& pending, Value direction) {
    const auto& [old, node, value, origin] = pending;
    const Node& original = source[old];
    build.origin = origin;
    build.origin.part = Origin::Part::derivative;
    if (node.op == Op::store) {
      const Value slope = tangent_or_zero(original[1], direction);
      build.access(Op::store, Type::none, tangent_buffer(original.immediate), place_of(node[0], direction),
                   slope, node[2]);
      return;
    }
    std::optional<Term> slope;
    if (node.op == Op::load) {
      slope = Term(build, build.load(tangent_buffer(original.immediate), place_of(node[0], direction)));
    } else if (node.op == Op::vary || node.op == Op::slope_from) {
      slope = tangent(original[node.op == Op::vary ? 0 : 1], direction);
    } else {
      Tangents operands;
      for (std::size_t i = 0; i < original.operands().size(); ++i)
        operands.at(i) = tangent(original[i], direction);
      slope = chain_rule(build, node, value, operands, {.takes_limits = true});
    }
    if (!slope) return;
    made_[old] = *slope;
    if (outlives_block_[old]) build.store(add_home(old), direction, *slope);
  }

  void end_block(const std::vector<Copy>& copies = {}) {
    if (pending_.empty() && copies.empty()) return;
    const Origin outer = build.origin;
    const Value goes_on = build.boolean(true);
    build.loop(build.integer(0), build.integer(directions_), {goes_on}, [&](Value direction, const Values&) {
      for (const Pending& pending : pending_) differentiate(pending, direction);
      build.origin = outer;
      // All are read first, since a loop's yields may swap its parameters.
      Values slopes;
      for (const Copy& copy : copies) slopes.push_back(tangent_or_zero(copy.old, direction));
      for (std::size_t i = 0; i < copies.size(); ++i) build.store(copies[i].to, direction, slopes[i]);
      return Values{goes_on};
    });
    pending_.clear();
    made_.clear();
  }

  // A chain of marks on one value fills one buffer.
  void mark(Value old, const Node& node) {
    const Value inner = source[old][0];
    if (inner == last_mark_ && uses[inner] == 1) {
      end_block();
      homes_[old] = homes_.at(inner);
    } else {
      end_block({{add_home(old), inner}});
    }
    build.store(homes_.at(old), build.integer(node.immediate), node[1]);
    last_mark_ = old;
  }

  Value derivative(Value old, const Node& node) {
    end_block();
    const Value of = source[old][0];
    const Value direction = node[1] != Value::none ? node[1] : build.integer(node.immediate);
    if (direct_reads_.contains(old) && is_active_[of])
      return build.load(tangent_buffer(source[of].immediate), place_of(translate(source[of][0]), direction));
    return homes_.contains(of) ? build.load(homes_.at(of), direction) : build.real(node.type, 0);
  }

  Value rewrite(Value old, const Node& node) override {
    if (node.op == Op::derivative) return derivative(old, node);
    const bool is_dropped = node.op == Op::vary || node.op == Op::hold || node.op == Op::slope_from;
    const Value value = is_dropped ? node[0] : build.add(node);
    if (is_mark(node)) {
      mark(old, node);
    } else if (is_active_[node.op == Op::store ? flow.value_of(source[old].immediate) : old]) {
      pending_.push_back({old, node, value, build.origin});
    }
    return value;
  }

  /// From `values` to the homes of a control's results.
  std::vector<Copy> copies_to_results(Value control, const Values& values) {
    const Values& results = source.control(control).results;
    std::vector<Copy> copies;
    for (const std::size_t i : live_positions(control)) {
      if (is_active_[results[i]])
        copies.push_back(
            {homes_.contains(results[i]) ? homes_.at(results[i]) : add_home(results[i]), values[i]});
    }
    return copies;
  }

  Values rewrite_branch(Value old) override {
    end_block();
    last_mark_ = Value::none;
    const auto arm = [&](const Region& region) {
      const Values yields = copy_region(region, old);
      end_block(copies_to_results(old, region.yields));
      return yields;
    };
    const Control& parts = source.control(old);
    return build.branch(
        translate(source[old][0]), [&] { return arm(parts.body); }, [&] { return arm(parts.otherwise); });
  }

  Values rewrite_loop(Value old) override {
    const Control& parts = source.control(old);
    end_block(copies_to_results(old, parts.initial));
    last_mark_ = Value::none;
    for (std::size_t i = 0; i < parts.initial.size(); ++i) {
      const Value holder = parts.is_invariant(i) ? parts.initial[i] : parts.results[i];
      if (homes_.contains(holder)) homes_[parts.parameters[i]] = homes_[parts.results[i]] = homes_.at(holder);
    }
    return repeat_as(old, initial_values(old), [&](Value index, const Values& carried) {
      const Values yields = copy_iteration(old, index, carried);
      end_block(copies_to_results(old, parts.body.yields));
      return yields;
    });
  }

  void copy_nodes(const Region& region) override {
    Rewriter::copy_nodes(region);
    if (&region == &source.body) end_block();
  }

  std::int64_t directions_;
  ValueMap<bool> is_active_;
  int blocks_ = 0;
  ValueMap<int> block_;
  ValueMap<bool> outlives_block_;
  /// The derivatives of elements whose buffers have not changed since, which are simply loaded.
  std::unordered_set<Value> direct_reads_;
  std::vector<Pending> pending_;
  Value last_mark_ = Value::none;
  /// The tangents in the direction that the loop has come to.
  std::unordered_map<Value, Value> made_;
  std::unordered_map<Value, BufferId> homes_;
  std::unordered_map<BufferId, BufferId> tangent_buffers_;
};

}  // namespace

Function differentiate_in_loops(const Function& function, std::int64_t directions) {
  return DirectionLooper(function, directions).run();
}

}  // namespace kernelc::passes
