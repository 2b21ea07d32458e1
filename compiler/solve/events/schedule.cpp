#include "compiler/solve/events/schedule.hpp"

namespace kernelc::solve {

Schedule::Schedule(Workspace& work, Value first, Value end, TimeAt time_at, PassOver pass_over)
    : work_(work),
      first_(work.term(first)),
      end_(work.term(end)),
      time_at_(std::move(time_at)),
      pass_over_(std::move(pass_over)),
      index_(work.flow, first),
      next_(work.flow, work.never()) {
  check_order();
  move_to(first_, [] {});
}

void Schedule::check_order() {
  Term is_ordered = work_.truth(true);
  const Value fault = work_.flow.deferring_fault([&] {
    const lower::Flow::Frame frame(work_.flow);
    const Cell latest(work_.flow, -work_.never());
    const Cell holds(work_.flow, is_ordered);
    work_.flow.repeat(first_, end_, false, [&](Value index) {
      const Term progress = work_.progress(time_at_(index));
      const Term counts = is_in_span(progress);
      holds.set(*holds && !(counts && progress + work_.slack(progress) < *latest));
      latest.set_if(counts, progress);
    });
    is_ordered = *holds;
  });
  work_.fail_on(fault);
  work_.fail_if(!is_ordered, Status::invalid);
}

// Near an end at 0, the other end tells how much rounding to expect.
Term Schedule::span_slack() const { return work_.slack(greater(abs(work_.t0), abs(work_.t1))); }

Term Schedule::is_in_span(Term progress) const {
  return work_.progress(work_.t0) - span_slack() <= progress &&
         progress <= work_.progress(work_.t1) + span_slack();
}

Term Schedule::progress_at(Term index) {
  Term progress = work_.never();
  // The start has seen any faults.
  work_.flow.deferring_fault(
      [&] { progress = work_.progress(time_at_(greater(lesser(index, end_ - 1), first_))); });
  return select(index < end_, progress, work_.never());
}

void Schedule::move_to(Term index, const lower::Flow::Action& on_passing) {
  const auto look_at = [&](Term candidate) {
    index_.set(candidate);
    next_.set(progress_at(candidate));
    return candidate < end_ && !is_in_span(*next_);
  };
  const Cell must_pass(work_.flow, look_at(index));
  work_.flow.branch(rarely(*must_pass), [&] {
    work_.repeat_while(must_pass, [&] {
      if (pass_over_) pass_over_(*index_);
      on_passing();
      must_pass.set(look_at(*index_ + 1));
    });
  });
}

// The index follows from the iteration's number, so a look-up need not wait to learn whether the one before
// was due.
void Schedule::take_due(Term time, const std::function<void(Value, Term)>& action) {
  const Term reach = work_.progress(time) + select(time.is(work_.t1), span_slack(), work_.slack(time));
  const Cell is_due(work_.flow, *next_ <= reach);
  const Cell offset(work_.flow, *index_);
  const auto take = [&](Value iteration) {
    const Term index = *offset + work_.term(iteration);
    action(index, work_.progress(*next_));
    move_to(index + 1, [&] { offset.set(*offset + 1); });
    is_due.set(*next_ <= reach);
  };
  work_.flow.repeat(work_.build.integer(0), work_.build.integer(ir::IntRange{}.most), false, take,
                    is_due.slot());
}

}  // namespace kernelc::solve
