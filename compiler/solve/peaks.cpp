#include "compiler/solve/peaks.hpp"

#include <cmath>

#include "compiler/solve/saved_values.hpp"

namespace kernelc::solve {
namespace {

std::size_t element_count(const dsl::Model& model) {
  std::size_t count = 0;
  for (const dsl::Peak& peak : model.peaks) count += peak.height->type.size();
  return count;
}

}  // namespace

Peaks::Peaks(Workspace& work) : work_(work), search_(work, 2 * element_count(work.ode.model())) {
  while (heights_.size() < element_count(work.ode.model())) {
    heights_.emplace_back(work.flow, -work.never());
    times_.emplace_back(work.flow, work.t0);
    heights_behind_.emplace_back(work.flow, work.t0.like(0));
  }
}

Values Peaks::heights(Value t, const Tensor& y, Value* fault) {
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

std::vector<Peaks::Shape> Peaks::measure(Term time, const Tensor& state, const Tensor& state_slope) {
  if (heights_.empty()) return {};
  Ode& ode = work_.ode;
  const auto [t, y] = set_apart(work_, time, state);
  const Tensor slope = set_apart(work_, time, state_slope).second;
  const Ode::Observation of_heights = [&](Value at, const Tensor& point) { return heights(at, point); };
  Value fault = Value::none;
  const Values values = heights(t, y, &fault);
  work_.fail_on(fault);
  const Values rates = ode.rates(t, y, slope, of_heights);
  const Values curvatures = ode.rates(t, y, slope, [&](Value at, const Tensor& point) {
    return ode.rates(at, point, ode.read(at, point).slope, of_heights);
  });
  std::vector<Shape> shapes;
  for (std::size_t i = 0; i < values.size(); ++i)
    shapes.push_back(
        {work_.term(values[i]), work_.progress(work_.term(rates[i])), work_.term(curvatures[i])});
  return shapes;
}

// While a value rises, its rate's root is sought. While it falls, only a rise that hides inside a step
// matters.
std::vector<Watch> Peaks::watches(const std::vector<Shape>& shapes, Term point) const {
  std::vector<Watch> all;
  for (const Shape& shape : shapes) {
    const Term rate_behind = search_.distance_behind(all.size());
    // A value that has settled has a rate of mere rounding errors.
    const Term change =
        (abs(rate_behind) + abs(shape.rate) + abs(shape.curvature) * (point - search_.behind())) *
        (point - search_.behind());
    const Term matters = search_.is_closing_in() || change > abs(shape.height) * shape.height.epsilon();
    all.push_back({shape.rate, shape.curvature, shape.rate < 0, matters && rate_behind >= 0});
    all.push_back({-shape.rate, -shape.curvature, work_.truth(false), matters && rate_behind < 0});
  }
  return all;
}

// The first of equal heights wins, and a NaN stays.
void Peaks::consider(std::size_t which, Term condition, Term height, Term t) {
  const Term is_higher =
      condition && (*heights_[which]).is(*heights_[which]) && !(height <= *heights_[which]);
  heights_[which].set_if(is_higher, height);
  times_[which].set_if(is_higher, select(height.is(height), t, height));
}

void Peaks::start_from(Term t, const Tensor& y, const Tensor& slope) {
  const std::vector<Shape> shapes = measure(t, y, slope);
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    consider(i, work_.truth(true), shapes[i].height, t);
    heights_behind_[i].set(shapes[i].height);
  }
  search_.stand_at(watches(shapes, work_.progress(t)));
  if (work_.ode.switches().count() == 0) return;

  // A step lands on a timed switch, so a pulse such as 1 < t < 2 begins only a moment later.
  const Values after = heights(t + work_.held(work_.progress(work_.slack(t) * 2)), y);
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    const Term height = work_.term(after[i]);
    const Term jumps =
        height - shapes[i].height > abs(shapes[i].rate) * work_.slack(t) * 4 + abs(height) * t.epsilon() * 4;
    consider(i, jumps && !t.is(work_.t1), height, t);
  }
}

RootSearch::Verdict Peaks::examine(Term t, const Tensor& y, const Tensor& slope, Term is_end, Term lag) {
  const std::vector<Shape> shapes = measure(t, y, slope);
  const std::vector<Watch> watched = watches(shapes, work_.progress(t));
  const Term width = work_.progress(t) - search_.behind();
  std::vector<Term> falls;
  for (std::size_t i = 0; i < shapes.size(); ++i)
    falls.push_back(work_.held(search_.distance_behind(2 * i) - shapes[i].rate));
  const RootSearch::Verdict verdict = search_.examine(work_.progress(t), watched);
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    const Shape& shape = shapes[i];
    const Term is_summit = verdict.is_root && watched[2 * i].is_watched && watched[2 * i].is_crossed;
    // A smooth summit moves so that the rate stays 0, and a sharp one so that its two sides still meet.
    const Term brief = work_.slack(t) / std::sqrt(t.epsilon());
    const Term is_sharp = width <= brief && falls[i] > abs(shape.curvature) * brief;
    const Term to_summit =
        select(is_sharp, (work_.drift(shape.height) - work_.drift(*heights_behind_[i])) / falls[i],
               -work_.drift(shape.rate) / work_.held(shape.curvature));
    heights_behind_[i].set_if(verdict.is_clear, shape.height);
    const Term own_lag = select(is_end, lag, select(is_finite(to_summit), work_.progress(to_summit), 0));
    const Term rate = work_.progress(work_.held(shape.rate));
    const Term gain =
        work_.lowering.directions.empty() ? rate.like(0) : select(is_finite(rate), rate, 0) * own_lag;
    consider(i, is_summit || (verdict.is_clear && is_end), shape.height + gain, t + own_lag);
  }
  return verdict;
}

void Peaks::report(std::unordered_map<const dsl::Variable*, Tensor>& observed) {
  std::size_t next = 0;
  for (const dsl::Peak& peak : work_.ode.model().peaks) {
    Tensor& height = observed[peak.height] = {work_.lowering.real, peak.height->type.shape};
    Tensor& time = observed[peak.time] = height;
    for (std::int64_t i = 0; i < height.size(); ++i, ++next) {
      // A sample that failed at its start has seen nothing.
      const Term has_none = (*heights_[next]).is(-work_.never()) && !(*work_.failure).is(0);
      const Term missing = work_.term(work_.lowering.missing(height.type));
      height.elements.push_back(select(has_none, missing, *heights_[next]));
      time.elements.push_back(select(has_none, missing, *times_[next]));
    }
  }
}

}  // namespace kernelc::solve
