#include "compiler/replay/ending.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace kernelc::replay {
namespace {

constexpr std::int64_t most_last_steps = 64;
constexpr std::size_t most_spoiling_steps = 16;
// Interpreting each node this many times is still quicker than compiling it.
constexpr std::int64_t patience_for_each_node = 2'000;

class Follower : public Stepwise {
 public:
  explicit Follower(const Sample& sample)
      : Stepwise(sample, sample.program.exact),
        patience_(patience_for_each_node *
                  std::max(static_cast<std::int64_t>(function_.nodes.size()), std::int64_t{200})) {}

  Ending run(FindShortcut find_shortcut) {
    start();
    for (std::int64_t taken = 0; goes_on(); ++taken) {
      if (find_shortcut && taken > 0 && work() > patience_) {
        const std::int64_t interval = std::clamp<std::int64_t>(patience_ / costs_.back(), 1, most_last_steps);
        const std::optional<Shortcut> shortcut = std::exchange(find_shortcut, {})(interval);
        if (shortcut && shortcut->steps_taken > taken) jump_to(shortcut->checkpoint);
      }
      step_and_remember();
    }
    ending_.end = save();
    ending_.status = finish();
    return std::move(ending_);
  }

 private:
  void jump_to(const Checkpoint& checkpoint) {
    restore(checkpoint);
    ending_.last_steps.clear();
    costs_.clear();
  }

  void step_and_remember() {
    ending_.last_steps.push_back(save());
    const std::int64_t before = work();
    step();
    costs_.push_back(work() - before + 1);
    if (std::exchange(has_spoiled_var_, false)) ending_.spoiling_steps.push_back(ending_.last_steps.back());
    if (ending_.spoiling_steps.size() > most_spoiling_steps) ending_.spoiling_steps.pop_front();
    while (
        std::ssize(costs_) > most_last_steps ||
        (costs_.size() > 1 && std::accumulate(costs_.begin(), costs_.end(), std::int64_t{0}) > patience_)) {
      costs_.pop_front();
      ending_.last_steps.pop_front();
    }
  }

  void see_note(const ir::Node& note) override {
    if (static_cast<Note>(note.immediate) != Note::vars) return;
    const auto position = static_cast<std::size_t>(get(note[0]).bits);
    if (position >= are_finite_.size()) are_finite_.resize(position + 1, true);
    const bool is_finite = std::isfinite(number(note[1]));
    has_spoiled_var_ |= are_finite_[position] && !is_finite;
    are_finite_[position] = is_finite;
  }

  std::int64_t patience_;
  Ending ending_;
  std::deque<std::int64_t> costs_;  ///< of each of the last steps
  std::vector<bool> are_finite_;
  bool has_spoiled_var_ = false;
};

}  // namespace

Ending follow(const Sample& sample, const FindShortcut& find_shortcut) {
  return Follower(sample).run(find_shortcut);
}

}  // namespace kernelc::replay
