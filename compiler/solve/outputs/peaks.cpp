#include "compiler/solve/outputs/peaks.hpp"

#include <cmath>

#include "compiler/solve/sensitivity/tangents.hpp"

namespace kernelc::solve {
namespace {

using Height = Peaks::Height;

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

Peaks::Peaks(Workspace& work) : work_(work) {
  const Term zero = work.t0.like(0);
  for (const dsl::Peak& peak : work.ode.model().peaks) {
    for (std::int64_t i = 0; i < peak.height->type.size(); ++i)
      records_.push_back(
          {{work.flow, -work.never()}, {work.flow, work.t0}, {work.flow, zero}, {work.flow, zero}});
  }
}

Values Peaks::evaluate(Value t, const Tensor& y, Value* fault) {
  lower::Environment moment = work_.ode.at(t, y);
  lower::Evaluator evaluator(work_.lowering, moment);
  Values values;
  for (const dsl::Peak& peak : work_.ode.model().peaks) {
    const Tensor value = evaluator.evaluate(*peak.height->definition);
    for (std::int64_t i = 0; i < value.size(); ++i)
      values.push_back(evaluator.tensors.read(value, work_.build.integer(i)));
  }
  if (fault != nullptr) *fault = evaluator.flow.fault();
  return values;
}

std::vector<Height> Peaks::measure(const Point& point, const SlopeField& field, Value* fault) {
  Ode& ode = work_.ode;
  const Term t = point.t.with(Op::isolate);
  const Tensor y = work_.isolated(point.y);
  const Ode::Observation of_values = [&](Value time, const Tensor& state) { return evaluate(time, state); };
  const Values values = evaluate(t, y, fault);
  const Values rates = ode.rates(t, y, point.slope, of_values);
  const Values curvatures = ode.rates(t, y, point.slope, [&](Value time, const Tensor& state) {
    return ode.rates(time, state, field(work_.term(time), state), of_values);
  });
  std::vector<Height> heights;
  // The last bits of the rates do not matter, whatever they are compared with.
  for (std::size_t i = 0; i < values.size(); ++i) {
    heights.push_back({work_.term(values[i]), work_.progress(work_.term(rates[i]).with(Op::isolate)),
                       work_.term(curvatures[i]).with(Op::isolate)});
  }
  return heights;
}

std::vector<Height> Peaks::measure(const Point& point, Value* fault) {
  return measure(point, [&](Term t, const Tensor& y) { return work_.ode.read(t, y).slope; }, fault);
}

std::vector<Height> Peaks::measure(const Interpolant& path, Term progress) {
  return measure(path.at(path.time_at(progress)), [&](Term t, const Tensor& y) { return path.slope(t, y); });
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
  const Term is_higher = condition && (*record.height).is(*record.height) && !(height <= *record.height);
  record.height.set_if(is_higher, height);
  record.time.set_if(is_higher, t);
}

void Peaks::start_from(const Point& point) {
  if (empty()) return;
  const Term t = point.t;
  Value fault = Value::none;
  const std::vector<Height> heights = measure(point, &fault);
  move_if(work_.truth(true), t, {heights, fault, work_.truth(false)});
  if (work_.ode.switches().count() == 0) return;

  // A step lands on a timed switch, so a pulse such as 1 < t < 2 begins only a moment later.
  const Values after = evaluate(t + work_.held(work_.progress(work_.slack(t) * 2)), work_.isolated(point.y));
  for (std::size_t i = 0; i < heights.size(); ++i) {
    const Term height = work_.term(after[i]);
    const Term jumps =
        height - heights[i].value > abs(heights[i].rate) * work_.slack(t) * 4 + abs(height) * t.epsilon() * 4;
    consider(i, jumps && !t.is(work_.t1), {height, heights[i].rate, heights[i].curvature}, t);
  }
}

Peaks::Outlook Peaks::look_ahead(Term t, const Point& end, const std::optional<Interpolant>& sketch) {
  Outlook outlook{{}, work_.build.integer(0), work_.truth(false)};
  if (empty()) return outlook;
  outlook.heights = measure(end, &outlook.fault);
  std::vector<Height> first;
  for (const Record& record : records_) first.push_back({*record.height, *record.rate, *record.curvature});
  if (sketch) first = measure(*sketch, work_.progress(t));
  const std::vector<Height> last = sketch ? measure(*sketch, work_.progress(end.t)) : outlook.heights;
  const Term width = abs(end.t - t);
  for (std::size_t i = 0; i < records_.size(); ++i) {
    Term may = may_turn_down(first[i], last[i], width);
    if (sketch) may = may || has_doubtful_sign(first[i], last[i]);
    outlook.may_have_maximum = outlook.may_have_maximum || may;
  }
  return outlook;
}

void Peaks::move_if(Term has_moved, Term t, const Outlook& outlook) {
  work_.fail_on(outlook.fault, has_moved);
  for (std::size_t i = 0; i < records_.size(); ++i) {
    consider(i, has_moved, outlook.heights[i], t);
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

// Each round goes to the next change of sign in a rate that may yet turn down, and the round after takes in
// the point where it did.
void Peaks::search(const Interpolant& path, Term end) {
  if (empty()) return;
  // A rate that is all rounding changes sign without end.
  const std::int64_t most_rounds = 8 * (std::ssize(records_) + 1);
  lower::Flow& flow = work_.flow;
  const Term high = work_.progress(end);
  const std::vector<Height> last = measure(path, high);
  const Cell low(flow, work_.progress(path.t0));
  const Cell before_low(flow, *low);
  const Cell goes_on(flow, work_.truth(true));
  std::vector<Cell> is_maximum;
  while (is_maximum.size() < records_.size()) is_maximum.emplace_back(flow, work_.truth(false));

  const auto round = [&](Value) {
    const std::vector<Height> first = measure(path, *low);
    const std::vector<Height> before = has_derivatives(work_) ? measure(path, *before_low) : first;
    const Term t = path.time_at(*low);
    std::vector<Term> is_sought;
    goes_on.set(false);
    for (std::size_t i = 0; i < records_.size(); ++i) {
      consider(i, *is_maximum[i], first[i], t, lag_of_maximum(before[i], first[i], *low - *before_low, t));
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
      const Root root = find_first_root(work_, *low, event_values(first), high,
                                        [&](Term point) { return event_values(measure(path, point)); });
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
  const std::vector<Height> heights = measure(path.at(t), &fault);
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
