#include "compiler/solve/outputs/peaks.hpp"

#include <cmath>

#include "compiler/solve/sensitivity/tangents.hpp"

namespace kernelc::solve {
namespace {

EventValue rate_of(const Height& here) { return {here.rate, here.curvature, here.rate > 0}; }

// A cubic changes sign no more often than these four values do, and in the same order.
Term may_turn_down(const Height& first, const Height& last, Term width) {
  const auto [early, late] = midway_tangents(rate_of(first), rate_of(last), width);
  return (first.rate > 0 && !(early > 0)) || (early > 0 && !(late > 0)) || (late > 0 && !(last.rate > 0));
}

// Where the rates may be off by a tenth.
Term has_doubtful_sign(const Height& first, const Height& last) {
  return !(lesser(abs(first.rate), abs(last.rate)) >= (abs(first.rate) + abs(last.rate)) * 0.1);
}

// A value that has settled has a rate of mere rounding errors.
Term still_moves(const Height& first, const Height& last, Term width) {
  const Term change = (abs(first.rate) + abs(last.rate) + abs(last.curvature) * width) * width;
  return !(change <= abs(last.value) * width.epsilon());
}

}  // namespace

Peaks::Peaks(Workspace& work, const Poise& poise, const Tensor& y0) : work_(work), poise_(poise) {
  if (work.ode.model().peaks.empty()) return;
  heights_.emplace(work, y0);
  are_smooth_ = !heights_->have_switches() && heights_->enclosure(y0).is_trivial();
  const Term zero = work.t0.like(0);
  for (const dsl::Peak& peak : work.ode.model().peaks) {
    for (std::int64_t i = 0; i < peak.height->type.size(); ++i)
      records_.push_back({{work.flow, -work.never()},
                          {work.flow, work.t0},
                          {work.flow, zero},
                          {work.flow, zero},
                          peak.height->definition->uses.slope});
  }
}

// The first of equal heights wins, and a NaN stays.
void Peaks::consider(std::size_t which, Term condition, const Height& here, Term t, std::optional<Term> lag) {
  Term height = here.value;
  if (lag && has_derivatives(work_)) {
    const Term rate = work_.progress(work_.held(here.rate));
    height = height + select(is_finite(rate), rate, 0) * *lag;
    t = t + *lag;
  }
  const Record& record = records_[which];
  if (record.reads_slope) condition = condition && !poise_.holds();
  const Term is_higher = condition && (*record.height).is(*record.height) && !(height <= *record.height);
  record.height.set_if(is_higher, height);
  record.time.set_if(is_higher, t);
}

void Peaks::start_from(const Point& point) {
  if (empty()) return;
  Value fault = Value::none;
  const std::vector<Height> heights = heights_->at(point, &fault);
  take_in_if(work_.truth(true), point.t, {heights, fault, work_.truth(false)}, true);
}

Term Peaks::may_hide_maximum(Step& step, Term t, const Tensor& y, const Point& end) {
  if (are_smooth_) return work_.truth(false);
  const Step::Slopes slopes = step.slopes_at_ends();
  const Point first{t.with(Op::isolate), work_.isolated(y), work_.isolated(slopes.first)};
  const Point last{end.t.with(Op::isolate), work_.isolated(end.y), work_.isolated(slopes.last)};
  const Heights::Frozen frozen(*heights_, first);
  const Term is_in_doubt = heights_->enclosure(y).glance(first, last).is_in_doubt;
  if (!heights_->have_switches()) return is_in_doubt;
  const EventValue at_end = heights_->event_function(last);
  return is_in_doubt || at_end.is_crossed || may_dip(heights_->event_function(first), at_end, abs(end.t - t));
}

Peaks::Outlook Peaks::look_ahead(Step& step, Term t, const Tensor& y, const Point& end,
                                 const std::optional<Interpolant>& sketch) {
  Outlook outlook{{}, work_.build.integer(0), work_.truth(false)};
  if (empty()) return outlook;
  if (need_paths()) heights_->follow(&*sketch);
  outlook.heights = heights_->at(end, &outlook.fault);
  heights_->follow(nullptr);
  if (need_paths()) return {outlook.heights, outlook.fault, work_.truth(true)};
  if (sketch && sketch->bridge)
    return {outlook.heights, outlook.fault,
            rough_peaks(*sketch->bridge, end).may_beat_records(values_at(end.t, end.y))};
  outlook.may_have_maximum = may_hide_maximum(step, t, y, end);
  std::vector<Height> first;
  for (const Record& record : records_) first.push_back({*record.height, *record.rate, *record.curvature});
  if (sketch) first = heights_->along(*sketch, work_.progress(t));
  const std::vector<Height> last = sketch ? heights_->along(*sketch, work_.progress(end.t)) : outlook.heights;
  const Term width = abs(end.t - t);
  for (std::size_t i = 0; i < records_.size(); ++i) {
    Term may = may_turn_down(first[i], last[i], width);
    if (sketch) may = may || has_doubtful_sign(first[i], last[i]);
    outlook.may_have_maximum = outlook.may_have_maximum || may;
  }
  return outlook;
}

void Peaks::move_if(Term has_moved, Term t, const Outlook& outlook) {
  take_in_if(has_moved, t, outlook, !need_paths());
}

void Peaks::take_in_if(Term has_moved, Term t, const Outlook& outlook, bool knows_slopes) {
  work_.fail_on(outlook.fault, has_moved);
  for (std::size_t i = 0; i < records_.size(); ++i) {
    if (knows_slopes || !records_[i].reads_slope) consider(i, has_moved, outlook.heights[i], t);
    records_[i].rate.set_if(has_moved, outlook.heights[i].rate);
    records_[i].curvature.set_if(has_moved, outlook.heights[i].curvature);
  }
}

// A smooth maximum moves so that the rate stays 0, and a sharp one so that its two sides still meet.
Term Peaks::lag_of_maximum(const Height& before, const Height& maximum, Term gap, Term t) const {
  const Term brief = work_.slack(t) / std::sqrt(t.epsilon());
  const Term fall = work_.held(before.rate - maximum.rate);
  const Term is_sharp = gap <= brief && fall > abs(maximum.curvature) * brief;
  const Term lag = select(is_sharp, (drift(work_, maximum.value) - drift(work_, before.value)) / fall,
                          -drift(work_, maximum.rate) / work_.held(maximum.curvature));
  return select(is_finite(lag), work_.progress(lag), 0);
}

std::vector<Term> Peaks::values_at(Term t, const Tensor& y) {
  std::vector<Term> values;
  for (const Height& height : heights_->at({t, y, y})) values.push_back(height.value);
  return values;
}

// The height at the end is taken in later, with its derivatives, but already leaves less to search.
RoughPeaks Peaks::rough_peaks(Bridge& bridge, const Point& end) {
  const auto to_beat = [this, at_end = values_at(end.t, end.y)](std::size_t which) {
    return greater(*records_[which].height, at_end[which]);
  };
  return {work_, bridge, std::bind_front(&Peaks::values_at, this), to_beat};
}

void Peaks::search_bridge(Bridge& bridge, Term end) {
  const auto take = [&](Term is_exact, Term t, const std::vector<Term>& values) {
    const Term is_inside = is_exact && work_.progress(end - t) > work_.slack(end);
    for (std::size_t i = 0; i < values.size(); ++i)
      consider(i, is_inside, {values[i], t.like(0), t.like(0)}, t);
  };
  rough_peaks(bridge, bridge.at(end)).search(end, take);
}

void Peaks::search(const Interpolant& path, Term end) {
  if (empty()) return;
  if (path.bridge) return search_bridge(*path.bridge, end);
  if (need_paths()) heights_->follow(&path);
  if (are_smooth_) {
    search_resolved(path, work_.progress(path.t0), work_.progress(end));
  } else {
    search_in_pieces(path, end);
  }
  if (!need_paths()) return;
  const std::vector<Height> last = heights_->at(path.at(path.t1));
  for (std::size_t i = 0; i < records_.size(); ++i) {
    if (records_[i].reads_slope) consider(i, end.is(path.t1), last[i], path.t1);
  }
  heights_->follow(nullptr);
}

// A piece is halved until each height is resolved along it, or cannot beat its record there.
void Peaks::search_in_pieces(const Interpolant& path, Term end) {
  lower::Flow& flow = work_.flow;
  const Term last = work_.held(work_.progress(end));
  const Cell low(flow, work_.held(work_.progress(path.t0)));
  const Cell width(flow, last - *low);
  const Cell lag(flow, last.like(0));
  const Cell goes_on(flow, *low < last);
  const Term least_width = greater(work_.slack(*low) + work_.slack(last), *width * last.epsilon());
  const auto piece = [&](Value) {
    const auto point_at = [&](Term progress) {
      const Term t = path.time_at(progress).with(Op::isolate);
      return Point{t, path.state(t), path.derivative(t)};
    };
    const Term high = select(*low + *width * 1.1 < last, *low + *width, last);
    const Point first = point_at(*low);
    const Heights::Frozen frozen(*heights_, first);
    const Enclosure::Finding finding = heights_->enclosure(first.y).examine(first, point_at(high));
    Term is_too_long = finding.hides_root;
    for (std::size_t i = 0; i < records_.size(); ++i) {
      const Term record = *records_[i].height;
      const Term negligible = abs(record) * std::pow(record.epsilon(), 0.75);
      is_too_long = is_too_long || (work_.term(finding.ceilings.elements[i]) > record &&
                                    work_.term(finding.remainders.elements[i]) > negligible);
    }
    is_too_long = is_too_long && high - *low > least_width;
    width.set(select(is_too_long, (high - *low) * 0.5, *width * 2));
    flow.branch(!is_too_long, [&] { low.set(search_piece(path, *low, high, lag)); });
    goes_on.set(*low < last);
  };
  flow.repeat(work_.build.integer(0), work_.lowering.while_iterations, false, piece, goes_on.slot());
  work_.fail_if(*goes_on, Status::max_steps);
}

// Up to the first switch, where it gives out. A maximum there moves with the switch, by `lag`.
Term Peaks::search_piece(const Interpolant& path, Term low, Term high, const Cell& lag) {
  const auto take = [&](Term progress) {
    const std::vector<Height> here = heights_->along(path, progress);
    for (std::size_t i = 0; i < here.size(); ++i)
      consider(i, here[i].value.is(here[i].value), here[i], path.time_at(progress), *lag);
  };
  if (heights_->have_switches()) {
    take(low);
    const auto values = [&](Term progress) {
      const Term t = path.time_at(progress);
      return EventValues{heights_->event_function({t, path.state(t), path.derivative(t)})};
    };
    const Root root = find_first_root(work_, low, values(low), high, values);
    high = work_.held(root.at);
    const EventValue there = heights_->event_function(path.at(path.time_at(high)));
    const Term own = -work_.progress(drift(work_, there.value) / work_.held(there.rate));
    lag.set(select(root.is_found && is_finite(own), own, 0));
  }
  search_resolved(path, low, high);
  take(high);
  return high;
}

// Each round goes to the next change of sign in a rate that may yet turn down, and the round after takes in
// the point where it did.
void Peaks::search_resolved(const Interpolant& path, Term start, Term high) {
  // A rate that is all rounding changes sign without end.
  const std::int64_t most_rounds = 8 * (std::ssize(records_) + 1);
  lower::Flow& flow = work_.flow;
  const std::vector<Height> last = heights_->along(path, high);
  const Cell low(flow, start);
  const Cell before_low(flow, *low);
  const Cell goes_on(flow, work_.truth(true));
  std::vector<Cell> is_maximum;
  while (is_maximum.size() < records_.size()) is_maximum.emplace_back(flow, work_.truth(false));

  const auto round = [&](Value) {
    const std::vector<Height> first = heights_->along(path, *low);
    const std::vector<Height> before = has_derivatives(work_) ? heights_->along(path, *before_low) : first;
    const Term t = path.time_at(*low);
    std::vector<Term> is_sought;
    goes_on.set(false);
    for (std::size_t i = 0; i < records_.size(); ++i) {
      // Just past a switch, the frozen arm may have no value.
      const Term has_value =
          heights_->have_switches() ? first[i].value.is(first[i].value) : work_.truth(true);
      consider(i, *is_maximum[i] && has_value, first[i], t,
               lag_of_maximum(before[i], first[i], *low - *before_low, t));
      is_sought.push_back(may_turn_down(first[i], last[i], high - *low) &&
                          still_moves(first[i], last[i], high - *low));
      goes_on.set(*goes_on || is_sought.back());
    }
    const auto event_values = [&](const std::vector<Height>& heights) {
      EventValues values;
      for (std::size_t i = 0; i < heights.size(); ++i) {
        const Term sign = select(first[i].rate > 0, t.like(1), -1);
        values.push_back({select(is_sought[i], heights[i].rate * sign, 1),
                          select(is_sought[i], heights[i].curvature * sign, 0),
                          is_sought[i] && (heights[i].rate > 0).with(Op::not_equal, first[i].rate > 0)});
      }
      return values;
    };
    flow.branch(*goes_on, [&] {
      const Root root = find_first_root(work_, *low, event_values(first), high, [&](Term point) {
        return event_values(heights_->along(path, point));
      });
      for (std::size_t i = 0; i < records_.size(); ++i)
        is_maximum[i].set(root.values[i].is_crossed && first[i].rate > 0);
      low.set(root.at);
      before_low.set(root.before);
      goes_on.set(root.is_found);
    });
  };
  flow.repeat(work_.build.integer(0), work_.build.integer(most_rounds), false, round, goes_on.slot());
}

void Peaks::take_root(const Interpolant& path, Term t, Term lag) {
  if (empty()) return;
  Value fault = Value::none;
  if (need_paths()) heights_->follow(&path);
  const std::vector<Height> heights = heights_->at(path.at(t), &fault);
  heights_->follow(nullptr);
  work_.fail_on(fault);
  for (std::size_t i = 0; i < heights.size(); ++i) consider(i, work_.truth(true), heights[i], t, lag);
}

void Peaks::finish(std::unordered_map<const dsl::Variable*, Tensor>& observed) {
  const Term missing = work_.term(work_.lowering.missing(work_.lowering.real));
  auto record = records_.begin();
  for (const dsl::Peak& peak : work_.ode.model().peaks) {
    Tensor& heights = observed[peak.height] = {work_.lowering.real, peak.height->type.shape};
    Tensor& times = observed[peak.time] = heights;
    for (std::int64_t i = 0; i < heights.size(); ++i, ++record) {
      // A sample that failed at its start has seen nothing.
      const Term has_none = (*record->height).is(-work_.never()) && !work_.is_sound();
      const Term height = select(has_none, missing, *record->height);
      heights.elements.push_back(height);
      times.elements.push_back(select(height.is(height), *record->time, missing));
    }
  }
}

}  // namespace kernelc::solve
