#include "compiler/solve/events/time_order.hpp"

namespace kernelc::solve {
namespace {

constexpr std::int64_t most_cursors = 32;

Term precedes(const TimeOrder::Entry& a, const TimeOrder::Entry& b) {
  return a.progress < b.progress || (a.progress.is(b.progress) && a.index < b.index);
}

}  // namespace

TimeOrder::TimeOrder(Workspace& work, Term first, Term end, ProgressAt progress_at, Term are_disordered,
                     bool is_monotone)
    : work_(work),
      first_(first),
      end_(end),
      progress_at_(std::move(progress_at)),
      is_monotone_(is_monotone),
      runs_(first.like(0)) {
  if (is_monotone || work.build.range(end - first).most <= most_cursors) return;
  cursors_ = work.build.add_buffer({ir::Type::i64, most_cursors});
  runs_ = work.term(work.flow.choose(
      are_disordered, [&]() -> Value { return find_runs(); }, [&]() -> Value { return runs_; }));
}

Term TimeOrder::encode(Term index, Term falls) const { return (index - first_ + 1) * 2 + falls; }

// A run's cursor starts at its earliest time.
Term TimeOrder::find_runs() const {
  lower::Flow& flow = work_.flow;
  const lower::Flow::Frame frame(flow);
  const Cell runs(flow, first_.like(0));
  const Cell trend(flow, first_.like(0));  // of the present run; 0 while its times are equal
  const Cell latest(flow, work_.never());
  const auto place = [&](Term cursor, Term code) {
    work_.build.store(*cursors_, lesser(cursor, most_cursors - 1), code);
  };
  flow.repeat(first_, end_, false, [&](Value position) {
    const Term index = work_.term(position);
    const Term progress = progress_at_(index);
    flow.branch(progress < work_.never(), [&] {
      const Term falls = progress < *latest;
      const Term rises = progress > *latest;
      const Term begins = (*runs).is(0) || (falls && *trend > 0) || (rises && *trend < 0);
      runs.set_if(begins, *runs + 1);
      trend.set(
          select(begins, index.like(0), select(falls, index.like(-1), select(rises, index.like(1), *trend))));
      latest.set(progress);
      flow.branch(begins || *trend < 0, [&] { place(*runs - 1, encode(index, -*trend)); });
    });
  });
  // These lie outside the list, so each block is searched when it is first asked.
  flow.branch(*runs > most_cursors, [&] {
    flow.repeat(first_.like(0), first_.like(most_cursors), false,
                [&](Value cursor) { place(work_.term(cursor), encode(first_ - 1, first_.like(0))); });
  });
  return *runs;
}

TimeOrder::Entry TimeOrder::earliest(Term first, Term end,
                                     const std::function<Entry(Term)>& candidate) const {
  const lower::Flow::Frame frame(work_.flow);
  const Cell progress(work_.flow, work_.never());
  const Cell index(work_.flow, end_);
  work_.flow.repeat(first, end, false, [&](Value position) {
    const Entry entry = candidate(work_.term(position));
    const Term is_earlier = entry.progress < work_.never() && precedes(entry, {*progress, *index});
    progress.set_if(is_earlier, entry.progress);
    index.set_if(is_earlier, entry.index);
  });
  return {*progress, *index};
}

TimeOrder::Entry TimeOrder::scan(Term first, Term end, const Entry& last) const {
  return earliest(first, end, [&](Term index) -> Entry {
    const Term progress = progress_at_(index);
    return {select(precedes(last, {progress, index}), progress, work_.never()), index};
  });
}

// A cursor that walks on into another run does no harm: it stops only on a time that is still to come. In a
// falling run it meets the last of some equal times first, and looks past that for the others.
TimeOrder::Entry TimeOrder::advance(Term cursor, const Entry& last) const {
  lower::Flow& flow = work_.flow;
  const lower::Flow::Frame frame(flow);
  const Term code = work_.term(work_.build.load(*cursors_, cursor));
  const Term falls = code.with(Op::bit_and, code.like(1));
  const Cell position(flow, first_ + code.with(Op::shift_right, code.like(1)) - 1);
  const Cell probe(flow, *position);
  const Cell index(flow, end_);
  const Cell progress(flow, work_.never());
  const Cell goes_on(flow, work_.truth(true));
  const Term has_blocks = runs_ > most_cursors;
  work_.repeat_while(goes_on, [&] {
    const Entry entry{progress_at_(*probe), *probe};
    const Term counts = entry.progress < work_.never();
    const Term has_none = (*index).is(end_);
    const Term is_next = counts && precedes(last, entry) && (has_none || entry.progress.is(*progress));
    position.set_if(has_none, *probe);
    index.set_if(is_next, entry.index);
    progress.set_if(is_next, entry.progress);
    goes_on.set(!has_blocks && first_ <= *probe && *probe < end_ &&
                select(is_next, falls.is(1), has_none || !counts));
    probe.set(*probe + 1 - falls * 2);
  });
  flow.branch(has_blocks && (*index).is(end_) && *position < end_, [&] {
    const Term length = (end_ - first_) / most_cursors + 1;
    const Term start = first_ + cursor * length;
    const Entry next = scan(start, lesser(start + length, end_), last);
    position.set(next.index);
    index.set(next.index);
    progress.set(next.progress);
  });
  work_.build.store(*cursors_, cursor, encode(*position, falls));
  return {*progress, *index};
}

TimeOrder::Entry TimeOrder::before(Term index) const {
  const lower::Flow::Frame frame(work_.flow);
  const Cell probe(work_.flow, index);
  const Cell progress(work_.flow, work_.never());
  const Cell goes_on(work_.flow, index > first_);
  work_.repeat_while(goes_on, [&] {
    probe.set(*probe - 1);
    progress.set(progress_at_(*probe));
    goes_on.set(*probe > first_ && (*progress).is(work_.never()));
  });
  return {*progress, select(*progress < work_.never(), *probe, end_)};
}

TimeOrder::Entry TimeOrder::after(const Entry& last) const {
  if (is_monotone_) return before(select(last.index < first_, end_, last.index));
  if (!cursors_) return scan(first_, end_, last);
  return earliest(first_.like(0), lesser(runs_, most_cursors),
                  [&](Term cursor) { return advance(cursor, last); });
}

}  // namespace kernelc::solve
