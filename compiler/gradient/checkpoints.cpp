#include "compiler/gradient/checkpoints.hpp"

#include <algorithm>
#include <bit>

#include "compiler/gradient/layout.hpp"

namespace kernelc::gradient {
namespace {

using namespace ir;

/// The state at the start of some segments. A segment's number is written in digits of so many bits, and it
/// has the slot for its last digit that is not 0. No segment takes that slot while an earlier one may need
/// it. Beyond the last place there is one slot, and the way back leads through the first segment.
class Checkpoints {
 public:
  Checkpoints(Builder& build, const ReversibleLoop& loop)
      : build_(build),
        originals_(loop.buffers),
        bits_(loop.length >= long_segment ? 1 : 4),
        places_(
            (bits_of_iterations - static_cast<int>(std::bit_width(static_cast<std::uint64_t>(loop.length)))) /
                bits_ +
            1) {
    const std::int64_t slots = places_ * largest_digit() + 2;
    // The first value says whether to go on, which at a checkpoint is always so.
    for (const Value value : std::span(loop.state).subspan(1))
      values_.push_back(add_buffer(build.type(value), slots));
    for (const BufferId id : originals_) {
      const Buffer original = build.function().buffers[id];
      buffers_.push_back(add_buffer(original.type, original.size * slots));
    }
  }

  /// The latest before it that is held. Needs: it is not the first.
  [[nodiscard]] Term nearest_before(Term segment) const {
    const Term place = place_of(segment);
    const Term distance = segment.like(1).with(Op::shift_left, place * static_cast<double>(bits_));
    return select(place < static_cast<double>(places_), segment - distance, 0);
  }

  void save(Term segment, const Values& state) const {
    const Term slot = slot_of(segment);
    for (std::size_t i = 0; i < values_.size(); ++i) build_.store(values_[i], slot, state[i + 1]);
    each_element(slot, [&](BufferId original, Term i, BufferId copies, Term at) {
      build_.store(copies, at, build_.load(original, i));
    });
  }

  [[nodiscard]] Values restore(Term segment) const {
    const Term slot = slot_of(segment);
    Values state = {build_.boolean(true)};
    for (const BufferId copies : values_) state.push_back(build_.load(copies, slot));
    each_element(slot, [&](BufferId original, Term i, BufferId copies, Term at) {
      build_.store(original, i, build_.load(copies, at));
    });
    return state;
  }

 private:
  /// Short segments are many and dear, so more checkpoints pay.
  static constexpr std::int64_t long_segment = 32;
  /// Up to so many, the work grows only by a logarithm. A sample takes its checkpoints from lane to lane.
  static constexpr int bits_of_iterations = 24;

  [[nodiscard]] std::int64_t largest_digit() const { return (1 << bits_) - 1; }

  BufferId add_buffer(Type type, std::int64_t size) {
    const BufferId id = build_.add_buffer({type, size});
    keep_between_steps(build_, id);
    return id;
  }

  /// That of the last digit that is not 0.
  [[nodiscard]] Term place_of(Term segment) const {
    const Term lowest_bit = greater(segment.with(Op::bit_and, -segment), 1).to(Type::f64);
    const Term exponent =
        Term(build_, build_.bitcast(lowest_bit, Type::i64)).with(Op::shift_right, segment.like(52)) - 1023;
    return lesser(
        exponent.with(Op::shift_right, segment.like(std::countr_zero(static_cast<std::uint64_t>(bits_)))),
        static_cast<double>(places_));
  }

  [[nodiscard]] Term slot_of(Term segment) const {
    const Term place = place_of(segment);
    const Term most(build_, build_.integer(largest_digit()));
    const Term digit =
        segment.with(Op::shift_right, place * static_cast<double>(bits_)).with(Op::bit_and, most);
    return place * most + select(place < static_cast<double>(places_), digit, 1);
  }

  void each_element(Term slot, const auto& action) const {
    for (std::size_t k = 0; k < buffers_.size(); ++k) {
      const Term size(build_, build_.integer(build_.function().buffers[originals_[k]].size));
      for_each(build_, size, [&](Term i) { action(originals_[k], i, buffers_[k], slot * size + i); });
    }
  }

  Builder& build_;
  std::vector<BufferId> originals_;
  std::int64_t bits_;
  std::int64_t places_;
  std::vector<BufferId> values_;
  std::vector<BufferId> buffers_;
};

/// Goes forwards through a segment, and back too if it is the `last` that has yet to be reversed. Gives what
/// the loop over the segments carries.
Values take_segment(Builder& build, const ReversibleLoop& loop, const Checkpoints& checkpoints, Term segment,
                    Term last, Values state, Values adjoints) {
  checkpoints.save(segment, state);
  const Term length(build, build.integer(loop.length));
  const Term first = segment * length;
  state = build.loop(
      length.like(0), length, joined(state, {length.like(0)}), [&](Value index, const Values& carried) {
        const Term slot(build, index);
        return joined(loop.forward(first + slot, slot, {carried.begin(), carried.end() - 1}), {slot + 1});
      });
  const Term taken(build, state.back());
  state.pop_back();

  const auto turn = [&] {
    const auto [at_end, goes_back] = loop.turn(state, adjoints);
    return joined(at_end, {select(Term(build, goes_back), segment, -1)});
  };
  adjoints = build.branch(!Term(build, state[0]), turn, [&] { return joined(adjoints, {last}); });
  last = {build, adjoints.back()};
  adjoints.pop_back();

  const Term is_last = segment.is(last);
  adjoints = count_down(build, select(is_last, taken, 0), adjoints, [&](Term slot, const Values& after) {
    return loop.backward(first + slot, slot, after);
  });
  const Term next = select(is_last, checkpoints.nearest_before(segment), segment + 1);
  state =
      build.branch(is_last && segment > 0, [&] { return checkpoints.restore(next); }, [&] { return state; });
  last = select(is_last, last - 1, last);
  return joined(joined({last >= 0, next, last}, state), adjoints);
}

}  // namespace

std::int64_t segment_length(const Replay::Taped& taped, Device device) {
  // A core's lanes share its cache, and a GPU has a tape for each of some 100,000 threads.
  const std::int64_t in_use = device == Device::cpu ? 1 << 16 : 1 << 12;
  const std::int64_t in_all = device == Device::cpu ? 1 << 19 : 1 << 14;
  constexpr std::int64_t longest = 1024;
  return std::clamp<std::int64_t>(
      std::min(in_use / (taped.commonly + 1), in_all / (taped.commonly + taped.rarely + 1)), 1, longest);
}

Values reverse_with_checkpoints(Builder& build, const ReversibleLoop& loop) {
  const Checkpoints checkpoints(build, loop);
  // The loop carries whether to go on, the next segment, the last that is yet to be reversed, the state and
  // the adjoints.
  const Value unknown = build.integer(IntRange{}.most);
  const Values initial =
      joined(joined({build.boolean(true), build.integer(0), unknown}, loop.state), loop.adjoints);
  const auto adjoints_in = [&](const Values& all) { return all.end() - std::ssize(loop.adjoints); };
  const auto iteration = [&](Value, const Values& all) {
    return take_segment(build, loop, checkpoints, {build, all[1]}, {build, all[2]},
                        {all.begin() + 3, adjoints_in(all)}, {adjoints_in(all), all.end()});
  };
  const Values results = loop.is_steps ? build.steps(initial, iteration)
                                       : build.loop(build.integer(0), unknown, initial, iteration);
  return {adjoints_in(results), results.end()};
}

}  // namespace kernelc::gradient
