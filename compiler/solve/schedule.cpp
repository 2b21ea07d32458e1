#include "compiler/solve/schedule.hpp"

namespace kernelc::solve {

Schedule::Schedule(Workspace& work, Value first, Value end, TimeAt time_at)
    : work_(work),
      end_(end),
      time_at_(std::move(time_at)),
      index_(work.flow, first),
      next_(work.flow, work.never()) {
  const Cell latest(work.flow, -work.never());
  const Cell is_ordered(work.flow, work.truth(true));
  const Value fault = work.flow.deferring_fault([&] {
    work.flow.repeat(first, end, false, [&](Value index) {
      const Term progress = work.progress(time_at_(index));
      const Term counts = is_in_span(progress);
      is_ordered.set(*is_ordered && !(counts && progress + work.slack(progress) < *latest));
      index_.set_if(counts && (*next_).is(work.never()), work.term(index));
      next_.set_if(counts && (*next_).is(work.never()), progress);
      latest.set_if(counts, progress);
    });
  });
  work.fail_on(fault);
  work.fail_if(!*is_ordered, Status::invalid);
}

// Near an end at 0, the other end tells how much rounding to expect.
Term Schedule::is_in_span(Term progress) const {
  const Term slack = work_.slack(greater(abs(work_.t0), abs(work_.t1)));
  return work_.progress(work_.t0) - slack <= progress && progress <= work_.progress(work_.t1) + slack;
}

void Schedule::move_on() {
  next_.set(work_.never());
  const Cell looks(work_.flow, work_.truth(true));
  const auto look = [&](Value index) {
    const Term progress = work_.progress(time_at_(index));
    index_.set(index);
    next_.set_if(is_in_span(progress), progress);
    looks.set(!is_in_span(progress));
  };
  // The start has seen any faults.
  work_.flow.deferring_fault([&] { work_.flow.repeat(*index_ + 1, end_, false, look, looks.slot()); });
}

void Schedule::take_due(Term time, const std::function<void(Value, Term)>& action) {
  const Cell is_more(work_.flow, is_due(time));
  const auto take = [&](Value) {
    action(*index_, work_.progress(*next_));
    move_on();
    is_more.set(is_due(time));
  };
  work_.flow.repeat(work_.build.integer(0), work_.build.integer(ir::IntRange{}.most), false, take,
                    is_more.slot());
}

}  // namespace kernelc::solve
