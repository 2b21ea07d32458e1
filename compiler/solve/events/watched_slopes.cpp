#include "compiler/solve/events/watched_slopes.hpp"

#include "compiler/solve/bounds/perturbation.hpp"
#include "compiler/solve/events/slope_pairs.hpp"

namespace kernelc::solve {
namespace {

// Inside a step, the state's error may be several times the estimate for its end.
constexpr double error_margin = 8;

/// The value nearest to the range from `low` to `high` that is within `band` of the slope.
Term lagging(Term slope, Term low, Term high, Term band) {
  return select(slope < low, lesser(slope + band, low),
                select(slope > high, greater(slope - band, high), slope));
}

}  // namespace

WatchedSlopes::Along::Along(WatchedSlopes& slopes, const std::optional<Course>& course,
                            const Interpolant* path)
    : slopes_(slopes) {
  slopes.course_ = course ? &*course : nullptr;
  slopes.path_ = path;
}

WatchedSlopes::WatchedSlopes(Workspace& work, const Poise& poise, const Tensor& first_slope)
    : work_(work), poise_(poise) {
  if (!work.ode.conditions_read_slopes()) return;
  const Tensor zeros = each([&](Value) { return work.t0.like(0); });
  const Tensor first = each([&](Value i) { return work.observed(first_slope, i); });
  carried_ = {work.carry(first),
              work.carry(first),
              work.carry(zeros),
              work.carry(zeros),
              {work.flow, work.t0.like(0)}};
  set_equations();
}

Tensor WatchedSlopes::each(const std::function<Term(Value)>& element) const {
  return work_.tensors.generate(work_.lowering.real, {work_.ode.size()}, element);
}

void WatchedSlopes::set_equations() const {
  if (carried_) work_.ode.watched_slope = work_.tensors.freeze(carried_->seen);
}

// A short step makes little error, but starts with that of the long one before it.
WatchedSlopes::Course WatchedSlopes::plot(const std::vector<Tensor>& errors, Term length, const Point& end,
                                          const std::optional<Tensor>& first_slope) const {
  const Term fading = *carried_->memory / (*carried_->memory + length);
  Course course{.memory = greater(*carried_->memory * fading, length), .end_slope = end.slope};
  const auto made = [&](Value i) {
    Term largest = length.like(0);
    for (const Tensor& error : errors) largest = greater(abs(work_.observed(error, i)), largest);
    return largest;
  };
  const auto inherited = [&](Value i) { return work_.element(carried_->error, i) * fading; };
  const Tensor doubt = each([&](Value i) {
    const Term error = greater(inherited(i), made(i));
    return fma(abs(work_.observed(end.y, i)), length.epsilon(), error) * error_margin;
  });
  const Tensor by_equations = error_of_slope(work_, end.t, end.y, doubt);
  // A stiff method damps what a fast element has inherited.
  course.error = each([&](Value i) {
    const Term stiffness = work_.observed(by_equations, i) * length / work_.element(doubt, i);
    return greater(need_paths() ? inherited(i) / (stiffness + 1) : inherited(i), made(i));
  });
  // Under a stiff method, the slope is the equations' for a slow element and the path's for a fast one.
  course.band = each([&](Value i) {
    const Term own = work_.observed(by_equations, i);
    const Term by_path = work_.element(doubt, i) / length;
    if (!need_paths()) return select(is_finite(own), own, by_path);
    // A slope does not jump between steps. If it seems to, the path has passed over a brief transient.
    const Term jump = abs(work_.observed(*first_slope, i) - work_.element(carried_->seen, i));
    return greater((jump - work_.element(carried_->band, i)) * 2, lesser(own, by_path));
  });

  bound(course);
  return course;
}

// Works out what follows from the band.
void WatchedSlopes::bound(Course& course) const {
  const auto known = [&](Value i) {
    const Term seen = work_.element(carried_->seen, i);
    const Term goal = work_.element(carried_->goal, i);
    return std::pair(lesser(goal, seen), greater(goal, seen));
  };
  course.last = each([&](Value i) {
    const auto [low, high] = known(i);
    const Term band = select(poise_.hides(i), work_.never(), work_.element(course.band, i));
    return lagging(work_.observed(course.end_slope, i), low, high, band);
  });
  course.goal = each([&](Value i) {
    const auto [low, high] = known(i);
    const Term last = work_.element(course.last, i);
    return select(low <= last && last <= high, work_.element(carried_->goal, i), last);
  });
  course.low = each([&](Value i) { return lesser(work_.element(course.last, i), known(i).first); });
  course.high = each([&](Value i) { return greater(work_.element(course.last, i), known(i).second); });
}

void WatchedSlopes::widen_for_pairs(Course& course, const Interpolant& path) const {
  if (!compares_slopes(work_.ode)) return;
  const Tensor seen = work_.tensors.freeze(carried_->seen);
  const Tensor are_in_doubt =
      find_doubtful_slopes(work_, {path.t1, path.y1, course.end_slope}, course.band, seen, course.last);
  const Tensor band = course.band;
  course.band = each([&](Value i) {
    const Term way = abs(work_.observed(course.end_slope, i) - work_.element(seen, i));
    const Term own = work_.element(band, i);
    return select(work_.element(are_in_doubt, i) > 0, (own + way) * 2, own);
  });
  bound(course);
}

std::optional<WatchedSlopes::Course> WatchedSlopes::look_ahead(Step& step, Term t, const Tensor& y,
                                                               const Point& end) const {
  if (!carried_ || need_paths()) return std::nullopt;
  std::vector<Tensor> errors = step.errors();
  // A method with no estimate is compared with the trapezoidal rule.
  if (errors.empty()) {
    const Tensor first = step.slopes_at_ends().first;
    errors.push_back(each([&](Value i) {
      return fma(work_.observed(first, i) + work_.observed(end.slope, i), work_.held(end.t - t) * -0.5,
                 work_.observed(end.y, i) - work_.observed(y, i));
    }));
  }
  errors.resize(1);
  return plot(errors, work_.held(abs(end.t - t)), end);
}

// An interpolant of high order may stray much further than the step's end does. Its defect shows that.
Tensor WatchedSlopes::error_inside(const Interpolant& path) const {
  const Term step = work_.held(path.t1 - path.t0);
  const Place error = work_.carry(each([&](Value) { return step.like(0); }));
  work_.flow.repeat(work_.build.integer(0), work_.build.integer(2), false, [&](Value which) {
    const Point point = path.at(fma(step, select(work_.term(which).is(0), step.like(0.43), 0.83), path.t0));
    const Tensor own = path.derivative(point.t);
    work_.tensors.assign(error, [&](Value i) -> Value {
      const Term defect = work_.observed(point.slope, i) - work_.observed(own, i);
      return greater(abs(defect * step) * 0.1, work_.element(error, i));
    });
  });
  return work_.tensors.freeze(error);
}

std::optional<WatchedSlopes::Course> WatchedSlopes::look_along(Step& step, const Interpolant& path,
                                                               const std::optional<Course>& outlook) const {
  if (!carried_) return std::nullopt;
  const Term length = work_.held(abs(path.t1 - path.t0));
  if (outlook) {
    Course course =
        plot({outlook->error, error_inside(path)}, length, {path.t1, path.y1, outlook->end_slope});
    widen_for_pairs(course, path);
    return course;
  }
  std::vector<Tensor> errors = step.errors();
  if (errors.size() > 1) errors.resize(1);
  // The path's estimate has a margin of its own.
  errors.push_back(each([&](Value i) { return work_.element(*path.error, i) * 0.2; }));
  Course course = plot(errors, length, path.at(path.t1), path.at(path.t0).slope);
  widen_for_pairs(course, path);
  // Two paths disagree where they join. If the slope sets out the other way, that is no move towards the end.
  const Tensor early = path.derivative(fma(path.t1 - path.t0, 0.125, path.t0));
  const auto unless_turning = [&](const Tensor& bound, double side) {
    return each([&](Value i) {
      const Term seen = work_.element(carried_->seen, i);
      const Term turns = (seen - work_.observed(early, i)) * side > work_.element(course.band, i);
      return select(turns, seen, work_.element(bound, i));
    });
  };
  course.low = unless_turning(course.low, -1);
  course.high = unless_turning(course.high, 1);
  return course;
}

Tensor WatchedSlopes::estimate(Term t, const Tensor& y) const {
  return path_ != nullptr ? path_->slope(t, y) : work_.ode.read(t, y).slope;
}

Tensor WatchedSlopes::seen_at(Term t, const Tensor& y) const {
  const Tensor slope = estimate(t, y);
  return each([&](Value i) {
    return lagging(work_.element(slope, i).with(Op::isolate), work_.element(course_->low, i),
                   work_.element(course_->high, i),
                   select(poise_.hides(i), work_.never(), work_.element(course_->band, i)));
  });
}

Reading WatchedSlopes::read(Term t, const Tensor& y) const {
  return course_ != nullptr ? work_.ode.read(t, y, seen_at(t, y)) : work_.ode.read(t, y);
}

Reading WatchedSlopes::read_smoothly(Term t, const Tensor& y) const {
  const bool moves = carried_ && (path_ != nullptr || !need_paths());
  return moves ? work_.ode.read(t, y, estimate(t, y)) : work_.ode.read(t, y);
}

SlopeField WatchedSlopes::outline(Step& step, Term t, Term t_next) const {
  if (!carried_) return nullptr;
  const Step::Slopes slopes = step.slopes_at_ends();
  const Tensor seen = work_.tensors.freeze(carried_->seen);
  if (!need_paths() && work_.ode.sliding_field() == nullptr) {
    const Tensor lag =
        each([&](Value i) { return work_.element(seen, i) - work_.observed(slopes.first, i); });
    return [this, lag](Term time, const Tensor& y) {
      const Tensor slope = work_.ode.read(time, y).slope;
      return each([&](Value i) { return work_.element(slope, i) + work_.element(lag, i); });
    };
  }
  const Tensor rate = each([&](Value i) {
    const Term first = work_.element(seen, i);
    const Term last = lagging(work_.observed(slopes.last, i), first, first, work_.element(carried_->band, i));
    return (last - first) / work_.held(t_next - t);
  });
  return [this, seen, rate, t](Term time, const Tensor&) {
    return each([&](Value i) { return fma(work_.element(rate, i), time - t, work_.element(seen, i)); });
  };
}

void WatchedSlopes::keep_for_pieces(const std::optional<Course>& course) const {
  if (course) work_.assign(carried_->goal, course->goal);
}

void WatchedSlopes::store_if(Term condition, const Course& course, const Tensor& seen) const {
  work_.assign_if(condition, carried_->seen, seen);
  work_.assign_if(condition, carried_->goal, course.goal);
  work_.assign_if(condition, carried_->band, course.band);
  work_.assign_if(condition, carried_->error, course.error);
  carried_->memory.set_if(condition, course.memory);
}

void WatchedSlopes::move_to(const Interpolant& path, Term t, Term is_root) const {
  if (course_ == nullptr) return;
  work_.flow.branch(is_root, [&] {
    const Tensor seen = seen_at(t, path.state(t));
    store_if(work_.truth(true), *course_, each([&](Value i) { return work_.observed(seen, i); }));
  });
  store_if(!is_root, *course_, course_->last);
}

void WatchedSlopes::move_if(Term has_moved, const Course& course) const {
  store_if(has_moved, course, course.last);
}

void WatchedSlopes::leap_to(const Tensor& slope) const {
  if (!carried_) return;
  work_.tensors.assign(carried_->seen, [&](Value i) -> Value {
    const Term seen = work_.element(carried_->seen, i);
    return lagging(work_.observed(slope, i), seen, seen, work_.element(carried_->band, i));
  });
}

void WatchedSlopes::begin_instant(Term t, const Tensor& y) {
  if (!carried_) return;
  arrival_ = {each([&](Value i) { return work_.element(carried_->seen, i); }), work_.ode.read(t, y).slope,
              rounding_error_of_slope(work_, t, y)};
}

void WatchedSlopes::catch_up(Term t, const Tensor& y) const {
  if (!carried_) return;
  const Tensor by_equations = work_.ode.read(t, y).slope;
  const Tensor slope = work_.ode.corrected(t, y, by_equations);
  const Tensor seen = each([&](Value i) {
    const Term before = work_.element(arrival_->seen, i);
    // A slope that is turned off, or held by friction, has no error.
    const Term has_halted =
        work_.observed(by_equations, i).is(0) && !work_.observed(arrival_->by_equations, i).is(0);
    const Term now = lagging(work_.observed(slope, i), before, before, work_.element(carried_->band, i));
    const Term change = work_.observed(by_equations, i) - work_.observed(arrival_->by_equations, i);
    const Term rounding = work_.observed(arrival_->rounding, i);
    const Term is_same = is_finite(rounding) && abs(change) <= rounding;
    return select(poise_.hides(i), before, select(has_halted, now.like(0), select(is_same, before, now)));
  });
  work_.assign(carried_->seen, seen);
  work_.assign(carried_->goal, seen);
}

}  // namespace kernelc::solve
