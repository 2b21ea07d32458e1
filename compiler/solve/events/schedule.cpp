#include "compiler/solve/events/schedule.hpp"

#include <algorithm>

#include "compiler/solve/events/time_bounds.hpp"

namespace kernelc::solve {

Schedule::Schedule(Workspace& work, Value first, Value end, TimeAt time_at, PassOver pass_over)
    : work_(work),
      times_([&] {
        const Times all{work, work.term(first), work.term(end), std::move(time_at)};
        return pass_over ? all : trimmed(all);
      }()),
      pass_over_(std::move(pass_over)),
      are_disordered_(find_disorder()),
      order_(
          work, times_.first, times_.end,
          [times = times_](Term index) {
            const Term progress = times.work.held(times.progress_at(index));
            return select(times.first <= index && times.is_in_span(progress), progress, times.work.never());
          },
          are_disordered_, is_monotone_table()),
      index_(work.flow, times_.first),
      next_(work.flow, -work.never()) {
  const auto pass_over_all = [&] {
    work.flow.repeat(first, end, false, [&](Value index) { pass_over_(index, true); });
  };
  if (pass_over_) work.flow.branch(are_disordered_, pass_over_all);
  move_past(times_.first - 1, [](Term) {});
}

// Drops stretches from the end of the list, and then from its start. A stretch that may hold a time of the
// span is halved.
Schedule::Times Schedule::trimmed(Times times) {
  constexpr int longest_short_list = 256;
  Workspace& work = times.work;
  const Term length = times.end - times.first;
  if (work.build.range(length).most <= longest_short_list) return times;
  const TimeBounds bounds(work, times.first, times.end, times.time_at);
  const lower::Flow::Frame frame(work.flow);
  const Cell first(work.flow, times.first);
  const Cell end(work.flow, times.end);
  const Cell stretch(work.flow, length);
  const Cell is_at_start(work.flow, work.truth(false));
  const Cell are_in_order(work.flow, work.truth(false));
  const Cell goes_on(work.flow, times.first < times.end && length > longest_short_list);
  work.repeat_while(goes_on, [&] {
    const Term from = select(*is_at_start, *first, *end - *stretch);
    const TimeBounds::Bounds found = bounds.over(from, from + *stretch - 1);
    const Term is_forward = work.direction > 0;
    const Term goes_with_run = found.is_valid && select(is_forward, found.rises, found.falls);
    are_in_order.set(*are_in_order || (goes_with_run && (*stretch).is(*end - *first)));
    const Term is_outside =
        found.is_valid && !times.overlaps_span(select(is_forward, found.least, -found.most),
                                               select(is_forward, found.most, -found.least));
    first.set_if(is_outside && *is_at_start, *first + *stretch);
    end.set_if(is_outside && !*is_at_start, from);
    stretch.set(lesser(select(is_outside, *stretch, *stretch / 2), *end - *first));
    const Term turns = (*stretch).is(0) && !*is_at_start;
    stretch.set_if(turns, *end - *first);
    is_at_start.set(*is_at_start || turns);
    goes_on.set(*stretch > 0);
  });
  // These change nothing, but tell the builder that an index fits wherever it did.
  return {work, greater(lesser(*first, greater(times.end, times.first)), times.first),
          lesser(greater(*end, lesser(times.first, times.end)), times.end), times.time_at, *are_in_order};
}

Term Schedule::find_disorder() {
  Term is_ordered = work_.truth(true);
  const Value fault = work_.flow.deferring_fault([&] {
    const lower::Flow::Frame frame(work_.flow);
    const Cell latest(work_.flow, -work_.never());
    const Cell holds(work_.flow, is_ordered);
    const Term first = select(times_.are_known_in_order, times_.end, times_.first);
    work_.flow.repeat(first, times_.end, false, [&](Value index) {
      const Term progress = work_.progress(times_.time_at(index));
      const Term counts = times_.is_in_span(progress);
      holds.set(*holds && !(counts && progress + work_.slack(progress) < *latest));
      latest.set_if(counts, progress);
    });
    is_ordered = *holds;
  });
  work_.fail_on(fault);
  return work_.truth(work_.build.range(times_.end - times_.first).most > 1) && !is_ordered;
}

bool Schedule::is_monotone_table() const {
  ir::Builder& build = work_.build;
  Value index = Value::none;
  ir::Node time;
  build.capture(false, [&] {
    index = build.placeholder(ir::Type::i64);
    work_.flow.deferring_fault([&] { time = build[times_.time_at(index)]; });
    return Values{};
  });
  if (time.op != Op::table || time[0] != index) return false;
  std::vector<double> list;
  for (const ir::Scalar entry : build.function().buffers[time.immediate].contents)
    list.push_back(entry.real());
  const auto always = [&](auto holds) {
    return std::ranges::adjacent_find(list, std::not_fn(holds)) == list.end();
  };
  return always(std::less()) || always(std::greater());
}

// Near an end at 0, the other end tells how much rounding to expect.
Term Schedule::Times::span_slack() const {
  return work.slack(greater(abs(work.t0), abs(select(work.is_endless, work.t0, work.t1))));
}

Term Schedule::Times::overlaps_span(Term earliest, Term latest) const {
  return work.progress(work.t0) - span_slack() <= latest && earliest <= work.progress(work.t1) + span_slack();
}

Term Schedule::Times::progress_at(Term index) const {
  Term progress = work.never();
  // The start has seen any faults.
  work.flow.deferring_fault(
      [&] { progress = work.progress(time_at(greater(lesser(index, end - 1), first))); });
  return select(index < end, progress, work.never());
}

// Times that are in order, and all count, never take the branch.
void Schedule::move_past(Term index, const std::function<void(Term)>& on_skipping) {
  const TimeOrder::Entry last{work_.held(*next_), index};
  const auto look_at = [&](Term candidate) {
    index_.set(candidate);
    next_.set(times_.progress_at(candidate));
    return candidate < times_.end && !times_.is_in_span(*next_);
  };
  const Cell must_skip(work_.flow, look_at(index + 1) || are_disordered_);
  work_.flow.branch(rarely(*must_skip), [&] {
    work_.repeat_while(must_skip, [&] {
      const Term passed = *index_;
      const Value next = work_.flow.choose(
          are_disordered_, [&]() -> Value { return order_.after(last).index; },
          [&]() -> Value {
            if (pass_over_) pass_over_(passed, false);
            return passed + 1;
          });
      on_skipping(work_.term(next) - passed);
      must_skip.set(look_at(work_.term(next)));
    });
  });
}

// The index follows from the iteration's number, so a look-up need not wait to learn whether the one before
// was due.
void Schedule::take_due(Term time, const std::function<void(Value, Term)>& action) {
  const Term reach = work_.progress(time) + select(time.is(work_.t1), times_.span_slack(), work_.slack(time));
  const Cell is_due(work_.flow, *next_ <= reach);
  const Cell offset(work_.flow, *index_);
  const auto take = [&](Value iteration) {
    const Term index = *offset + work_.term(iteration);
    action(index, work_.progress(*next_));
    move_past(index, [&](Term count) { offset.set(*offset + count); });
    is_due.set(*next_ <= reach);
  };
  work_.flow.repeat(work_.build.integer(0), work_.build.integer(ir::IntRange{}.most), false, take,
                    is_due.slot());
}

void Schedule::each_left_over(const std::function<void(Value)>& action) const {
  work_.flow.branch(are_disordered_, [&] {
    work_.flow.repeat(times_.first, times_.end, false, [&](Value index) {
      const Term progress = times_.progress_at(work_.term(index));
      work_.flow.branch(!(times_.is_in_span(progress) && progress < *next_), [&] { action(index); });
    });
  });
}

}  // namespace kernelc::solve
