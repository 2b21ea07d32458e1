#include "compiler/gradient/reads.hpp"

#include <numeric>
#include <utility>

namespace kernelc::gradient {
namespace {

using namespace ir;

/// Marks in one region, of elements that lie at constant offsets from each other.
using Neighbours = std::multimap<std::int64_t, Value>;

/// The longest runs that all the groups fall into.
std::int64_t common_width(const std::vector<Neighbours>& groups) {
  std::int64_t width = 0;
  for (const Neighbours& group : groups) {
    std::int64_t length = 0;
    for (auto mark = group.begin(); mark != group.end(); ++mark) {
      ++length;
      const auto next = std::next(mark);
      if (next == group.end() || next->first != mark->first + 1)
        width = std::gcd(width, std::exchange(length, 0));
    }
  }
  return width;
}

class ReadFinder {
 public:
  explicit ReadFinder(const AdjointFlow& adjoints) : adjoints_(adjoints), function_(adjoints.function) {}

  std::map<std::int64_t, Reads> find(bool has_steps) {
    visit(function_.body, false, !has_steps);
    for (auto& [input, reads] : reads_) {
      reads.width = common_width(groups_[input]);
      for (const Neighbours& group : groups_[input]) {
        for (const auto& [offset, mark] : group) reads.slots.emplace(mark, std::ssize(reads.slots));
      }
    }
    return std::move(reads_);
  }

 private:
  /// A position as a value and a constant.
  [[nodiscard]] std::pair<Value, std::int64_t> split(Value position) const {
    const Node& sum = function_[position];
    if (sum.op != Op::add || !function_.constant(sum[1])) return {position, 0};
    return {sum[0], function_.constant(sum[1])->bits};
  }

  void visit(const Region& region, bool is_in_loop, bool is_certain) {
    std::map<std::pair<std::int64_t, Value>, std::size_t> group_at;
    for (const Value value : region.nodes) {
      const Node& node = function_[value];
      if (is_control(node.op)) {
        for (const Region* inner : {&function_.control(value).body, &function_.control(value).otherwise})
          visit(*inner, is_in_loop || node.op != Op::branch, false);
      }
      if (node.op != Op::wrt || !adjoints_.is_active(value)) continue;
      reads_[node.immediate].are_in_loop |= is_in_loop;
      reads_[node.immediate].are_certain &= is_certain;

      const auto [base, offset] = split(node[1]);
      std::vector<Neighbours>& groups = groups_[node.immediate];
      const auto [group, is_new] = group_at.try_emplace({node.immediate, base}, groups.size());
      if (is_new) groups.emplace_back();
      groups[group->second].emplace(offset, value);
    }
  }

  const AdjointFlow& adjoints_;
  const Function& function_;
  std::map<std::int64_t, Reads> reads_;
  std::map<std::int64_t, std::vector<Neighbours>> groups_;
};

}  // namespace

std::map<std::int64_t, Reads> find_reads(const AdjointFlow& adjoints, bool has_steps) {
  return ReadFinder(adjoints).find(has_steps);
}

}  // namespace kernelc::gradient
