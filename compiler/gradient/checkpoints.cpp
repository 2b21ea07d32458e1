#include "compiler/gradient/checkpoints.hpp"

#include <algorithm>

#include "compiler/gradient/layout.hpp"

namespace kernelc::gradient {
namespace {

using namespace ir;

/// Enough for more iterations than can be waited for.
constexpr std::int64_t levels = 40;

/// So many copies of a loop's state. Its first value is left out, since a loop that goes on is all they hold.
class States {
 public:
  States(Builder& build, const ReversibleLoop& loop, std::int64_t count)
      : build_(build), originals_(loop.buffers) {
    for (const Value value : std::span(loop.initial.state).subspan(1))
      values_.push_back(build.add_buffer({build.type(value), count}));
    for (const BufferId id : originals_) {
      const Buffer original = build.function().buffers[id];
      buffers_.push_back(build.add_buffer({original.type, original.size * count}));
    }
  }

  void save(Term slot, const Values& state) const {
    for (std::size_t i = 0; i < values_.size(); ++i) build_.store(values_[i], slot, state[i + 1]);
    each_element(slot, [&](BufferId original, Term i, BufferId copies, Term at) {
      build_.store(copies, at, build_.load(original, i));
    });
  }

  [[nodiscard]] Values restore(Term slot) const {
    Values state = {build_.boolean(true)};
    for (const BufferId copies : values_) state.push_back(build_.load(copies, slot));
    each_element(slot, [&](BufferId original, Term i, BufferId copies, Term at) {
      build_.store(original, i, build_.load(copies, at));
    });
    return state;
  }

 private:
  void each_element(Term slot, const auto& action) const {
    for (std::size_t k = 0; k < buffers_.size(); ++k) {
      const Term size(build_, build_.integer(build_.function().buffers[originals_[k]].size));
      for_each(build_, size, [&](Term i) { action(originals_[k], i, buffers_[k], slot * size + i); });
    }
  }

  Builder& build_;
  std::vector<BufferId> originals_;
  std::vector<BufferId> values_;
  std::vector<BufferId> buffers_;
};

std::int64_t segment_length(const Builder& build, const ReversibleLoop& loop) {
  constexpr std::int64_t words_in_cache = 8192;
  std::int64_t words = std::ssize(loop.initial.state);
  for (const BufferId id : loop.buffers) words += build.function().buffers[id].size;
  return std::clamp<std::int64_t>(words_in_cache / words, 32, 512);
}

class Reversal {
 public:
  Reversal(Builder& build, const ReversibleLoop& loop)
      : build_(build),
        loop_(loop),
        length_(segment_length(build, loop)),
        latest_(build, loop, length_),
        checkpoints_(build, loop, levels + 1) {}

  Values run() {
    const Values initial =
        packed({build_.boolean(true), build_.integer(0), build_.integer(IntRange{}.most)}, loop_.initial);
    const auto iteration = [&](Value, const Values& all) {
      return take_segment(term(all[1]), term(all[2]), unpacked(all));
    };
    return unpacked(loop_.is_steps
                        ? build_.steps(initial, iteration)
                        : build_.loop(build_.integer(0), build_.integer(IntRange{}.most), initial, iteration))
        .adjoints;
  }

 private:
  Term term(Value value) { return {build_, value}; }

  static Values packed(Values own, const Carried& carried) {
    own.insert(own.end(), carried.state.begin(), carried.state.end());
    own.insert(own.end(), carried.adjoints.begin(), carried.adjoints.end());
    return own;
  }

  [[nodiscard]] Carried unpacked(const Values& all) const {
    const auto adjoints = all.end() - std::ssize(loop_.initial.adjoints);
    return {{adjoints - std::ssize(loop_.initial.state), adjoints}, {adjoints, all.end()}};
  }

  /// A segment's checkpoint lies at the number of zeros that end its own number.
  Term level_of(Term segment) {
    const Term lowest_bit = segment.with(Op::bit_and, -segment).to(Type::f64);
    const Term exponent =
        term(build_.bitcast(lowest_bit, Type::i64)).with(Op::shift_right, segment.like(52)) - 1023;
    return select(segment > 0, lesser(exponent, levels - 1), levels);
  }

  /// Goes forwards through a segment, and back too if it is the `last` that has yet to be reversed.
  Values take_segment(Term segment, Term last, const Carried& carried) {
    checkpoints_.save(level_of(segment), carried.state);
    const Values both_ways =
        build_.loop(build_.integer(0), build_.integer(2),
                    packed({build_.boolean(true), build_.integer(length_), last}, carried),
                    [&](Value way, const Values& all) {
                      return pass(segment, term(way).is(1), term(all[1]), term(all[2]), unpacked(all));
                    });
    Carried next = unpacked(both_ways);
    const Term is_reversed = segment.is(term(both_ways[2]));
    const Term next_last = select(is_reversed, segment - 1, term(both_ways[2]));
    // On the way to a segment, the one without its lowest bit has been passed, and no later one of that
    // level.
    const Term nearest = segment.with(Op::bit_and, segment - 1);
    next.state = build_.branch(
        is_reversed && segment > 0, [&] { return checkpoints_.restore(level_of(nearest)); },
        [&] { return next.state; });
    return packed({next_last >= 0, select(is_reversed, nearest, segment + 1), next_last}, next);
  }

  /// Gives how many iterations the pass after it takes, and the last segment.
  Values pass(Term segment, Term is_reversing, Term count, Term last, const Carried& carried) {
    const Values ended = build_.loop(
        build_.integer(0), count,
        packed({is_reversing || term(carried.state[0]), build_.integer(0)}, carried),
        [&](Value taken, const Values& all) {
          const Term slot = select(is_reversing, count - 1 - term(taken), term(taken));
          Carried current = unpacked(all);
          const auto save = [&] {
            latest_.save(term(taken), current.state);
            return current.state;
          };
          current.state = build_.branch(is_reversing, [&] { return latest_.restore(slot); }, save);
          const Carried next =
              loop_.iterate(segment * static_cast<double>(length_) + slot, current, is_reversing);
          return packed({is_reversing || term(next.state[0]), term(taken) + 1}, next);
        });
    Carried next = unpacked(ended);
    const auto with_last = [](Values adjoints, Value segment_number) {
      adjoints.push_back(segment_number);
      return adjoints;
    };
    const auto turn = [&] {
      const auto [adjoints, goes_back] = loop_.turn(next);
      return with_last(adjoints, select(term(goes_back), segment, -1));
    };
    next.adjoints = build_.branch(!is_reversing && !term(next.state[0]), turn,
                                  [&] { return with_last(next.adjoints, last); });
    const Term next_last = term(next.adjoints.back());
    next.adjoints.pop_back();
    return packed({build_.boolean(true), select(segment.is(next_last), term(ended[1]), 0), next_last}, next);
  }

  Builder& build_;
  const ReversibleLoop& loop_;
  std::int64_t length_;
  States latest_;
  States checkpoints_;
};

}  // namespace

Values reverse_with_checkpoints(Builder& build, const ReversibleLoop& loop) {
  return Reversal(build, loop).run();
}

}  // namespace kernelc::gradient
