#include "compiler/solve/noise/bridge.hpp"

namespace kernelc::solve {

Bridge::Bridge(Workspace& work, const Diffusion& diffusion, const WienerCell& cell, const Waypoint& first,
               const Waypoint& from, const Waypoint& last, std::pair<Tensor, Tensor> heights,
               const Mark* mark)
    : work_(work),
      diffusion_(diffusion),
      cell_(cell),
      first_(first),
      from_(from),
      last_(last),
      heights_(std::move(heights)),
      mark_(mark),
      dt_(work.progress(abs(work.term(work.keys.dt)))) {}

// A time that misses an end by rounding is that end, which spares the way down to a leaf.
Term Bridge::fraction_at(Term t) const {
  const Term inside = first_.fraction + (t - first_.t) / dt_;
  const Term slack = lesser(work_.slack(greater(abs(t), abs(work_.t0))), abs(dt_) * 0.25);
  return select(
      work_.progress(last_.t - t) <= slack, last_.fraction,
      select(work_.progress(t - first_.t) <= slack, first_.fraction, lesser(inside, last_.fraction)));
}

Term Bridge::time_at(Term fraction) const {
  const Term inside = work_.held(fma(fraction - from_.fraction, dt_, from_.t));
  return select(fraction >= last_.fraction || work_.progress(inside - last_.t) > 0, last_.t, inside);
}

// Milstein's term keeps the order between the ends, which a derivative through a root would otherwise lose.
Tensor Bridge::detour(Term part, const Tensor& height) const {
  const auto rise_to = [&](const Tensor& end, Term less) {
    return work_.tensors.generate(height.type, height.shape, [&](Value i) -> Value {
      const Term start = work_.element(heights_.first, i);
      return fma(start - work_.element(heights_.second, i), less, work_.element(end, i) - start) *
             sqrt(abs(dt_));
    });
  };
  Tensor plain = diffusion_.times(first_.t, first_.y, rise_to(height, part));
  if (diffusion_.form() == Diffusion::Form::additive) return plain;
  const Tensor bend = diffusion_.bend(first_.t, first_.y, rise_to(height, part.like(0)));
  const Tensor whole = diffusion_.bend(first_.t, first_.y, rise_to(heights_.second, part.like(0)));
  return work_.tensors.generate(plain.type, plain.shape, [&](Value i) -> Value {
    return fma(fma(work_.element(whole, i), -part, work_.element(bend, i)), 0.5, work_.element(plain, i));
  });
}

Tensor Bridge::state(Term fraction, const Tensor& height) const {
  const Term part = (fraction - first_.fraction) / (last_.fraction - first_.fraction);
  const Tensor aside = detour(part, height);
  return work_.tensors.generate(first_.y.type, first_.y.shape, [&](Value i) -> Value {
    const Term start = work_.element(first_.y, i);
    const Term end = work_.element(last_.y, i).with(Op::isolate);
    const Term inside = start + fma(end - start, part, work_.element(aside, i).with(Op::isolate));
    return select(fraction >= last_.fraction, end, inside).with(Op::isolate);
  });
}

// `rate` is that of the Wiener paths, by the fraction.
Tensor Bridge::slope(const Tensor& rate) const {
  const Term per_width = dt_.like(1) / (last_.fraction - first_.fraction);
  const Tensor aside = diffusion_.times(
      first_.t, first_.y, work_.tensors.generate(rate.type, rate.shape, [&](Value i) -> Value {
        const Term chord = (work_.element(heights_.second, i) - work_.element(heights_.first, i)) * per_width;
        return (work_.element(rate, i) - chord) * sqrt(abs(dt_));
      }));
  return work_.tensors.generate(first_.y.type, first_.y.shape, [&](Value i) -> Value {
    return fma(work_.element(last_.y, i) - work_.element(first_.y, i), per_width, work_.element(aside, i)) /
           dt_;
  });
}

Point Bridge::at(Term t) const {
  const Term has_landed = landing_ ? t.is(*landing_->t) : work_.truth(false);
  const Term fraction = select(has_landed, first_.fraction.like(0), fraction_at(t));
  const WienerCell::Values wiener = cell_.at(fraction);
  Point point{t, state(fraction, wiener.height), slope(wiener.slope)};
  if (!landing_) return point;
  const auto unless_landed = [&](const Tensor& own, const Place& landed) {
    return work_.tensors.generate(own.type, own.shape, [&](Value i) -> Value {
      return select(has_landed, work_.element(landed, i), work_.element(own, i));
    });
  };
  return {t, unless_landed(point.y, landing_->y), unless_landed(point.slope, landing_->slope)};
}

// From differences over the longest likely detour, which also see a kink or a fold that is near. The
// function's own sag along the straight line counts too.
std::vector<Term> Bridge::variances(const Function& function) const {
  constexpr double deviations = 2.5;
  const Term t = ((first_.t + last_.t) * 0.5).with(Op::isolate);
  const Term width = last_.fraction - first_.fraction;
  const Term reach = sqrt(abs(dt_) * width) * deviations;
  const auto each = [&](const Elements& element) {
    return work_.tensors.generate(first_.y.type, first_.y.shape, element);
  };
  const Tensor y = each(
      [&](Value i) -> Value { return (work_.observed(first_.y, i) + work_.observed(last_.y, i)) * 0.5; });
  const std::vector<Term> middle = function(t, y);
  const std::vector<Term> first = function(first_.t.with(Op::isolate), work_.isolated(first_.y));
  const std::vector<Term> last = function(last_.t.with(Op::isolate), work_.isolated(last_.y));
  const lower::Flow::Frame frame(work_.flow);
  std::vector<Cell> sums;
  for (std::size_t i = 0; i < middle.size(); ++i) {
    const Term sag = finite_or_zero(fma(first[i] + last[i], 0.5, -middle[i]));
    sums.emplace_back(work_.flow, sag * sag);
  }
  diffusion_.for_each_noise([&](const Tensor& unit) {
    const Tensor column = diffusion_.times(t, y, unit);
    const Tensor bend = diffusion_.bend(t, y, unit);
    const auto side = [&](Term way) {
      return function(t, each([&](Value i) -> Value {
                        const Term rate = fma(work_.observed(bend, i), way * 0.5, work_.observed(column, i));
                        return fma(rate, way, work_.element(y, i));
                      }));
    };
    const std::vector<Term> above = side(reach);
    const std::vector<Term> below = side(-reach);
    for (std::size_t i = 0; i < sums.size(); ++i) {
      const Term change =
          greater(finite_or_zero(abs(above[i] - middle[i])), finite_or_zero(abs(below[i] - middle[i]))) *
          (1 / deviations);
      sums[i].set(fma(change, change, *sums[i]));
    }
  });
  std::vector<Term> all;
  for (const Cell& sum : sums) all.push_back(work_.held(*sum / width));
  return all;
}

void Bridge::search(Term end, const Searcher& searcher,
                    const std::function<std::pair<Term, Term>(const Interpolant&)>& land) {
  lower::Flow& flow = work_.flow;
  lower::Tensors& tensors = work_.tensors;
  const Term low = work_.held(from_.fraction);
  const Term high = work_.held(fraction_at(end));
  // The second halves that are yet to be searched: each has its width, rises and areas.
  const std::int64_t noises = heights_.first.size();
  const double entry_size = static_cast<double>(2 * noises + 1);
  const Place stack = tensors.allocate_buffer(low.type(), {WienerCell::levels * (2 * noises + 1)});
  const Cell top(flow, work_.build.integer(0));
  WienerCell::Stretch stretch(cell_);
  const auto halve = [&] {
    const auto second = stretch.halve();
    tensors.write(stack, *top, stretch.width());
    tensors.for_each(noises, [&](Value i) {
      tensors.write(stack, *top + work_.term(i) * 2 + 1, work_.element(second.first, i));
      tensors.write(stack, *top + work_.term(i) * 2 + 2, work_.element(second.second, i));
    });
    top.set(*top + entry_size);
  };
  const auto move_on = [&] {
    top.set(greater(*top - entry_size, 0));
    const auto part = [&](double offset) -> Elements {
      return
          [&, offset](Value i) -> Value { return work_.element(stack, *top + work_.term(i) * 2 + offset); };
    };
    stretch.move_on(work_.element(stack, *top), part(1), part(2));
  };
  const Cell goes_on(flow, low < high);
  work_.repeat_while(goes_on, [&] {
    const Term is_behind = stretch.end() <= low;
    const Term is_exact =
        !is_behind && (stretch.is_leaf() || (stretch.start() >= low && stretch.end() <= high));
    const Term fraction = lesser(stretch.end(), high);
    const Term is_in_doubt =
        searcher.look({time_at(fraction).with(Op::isolate), fraction,
                       state(fraction, stretch.height_at(fraction)), stretch.width(), is_exact});
    const Term is_halved = !is_behind && !stretch.is_leaf() && (!is_exact || is_in_doubt);
    const Term ends_here = searcher.pass(is_exact && !is_halved);
    goes_on.set(is_halved || (!ends_here && fraction < high));
    flow.branch(is_halved, halve, [&] { flow.branch(*goes_on, move_on); });
  });
  if (land) land_in(stretch, high, land);
}

void Bridge::prepare_to_land() {
  landing_ = {{work_.flow, work_.never()}, work_.carry(last_.y), work_.carry(last_.y)};
}

void Bridge::land_in(const WienerCell::Stretch& leaf, Term end,
                     const std::function<std::pair<Term, Term>(const Interpolant&)>& land) const {
  const Term low = greater(leaf.start(), work_.held(from_.fraction));
  const Term high = lesser(leaf.end(), end);
  Interpolant path{work_, time_at(low), time_at(high), state(low, leaf.height_at(low)),
                   state(high, leaf.height_at(high))};
  // Rounding may have left the leaf no length in time.
  const Term length = select(path.t1.is(path.t0), (high - low) * dt_, path.t1 - path.t0);
  path.coefficients = {work_.tensors.generate(path.y0.type, path.y0.shape, [&](Value i) -> Value {
    return (work_.element(path.y1, i) - work_.element(path.y0, i)) / length;
  })};
  path.stiff_slope = [](const Interpolant& own, Term, const Tensor&) { return own.coefficients[0]; };
  const auto [has_landed, t] = land(path);
  landing_->t.set_if(has_landed, t);
  work_.assign(landing_->y, path.state(t));
  work_.assign(landing_->slope, path.coefficients[0]);
  mark_->t.set_if(has_landed, work_.held(t));
  // Strictly inside the leaf, so that a derivative goes on along the slope that it came by.
  const Term fraction = select(t.is(path.t1), high, fma(high - low, (t - path.t0) / length, low));
  mark_->fraction.set_if(has_landed,
                         work_.held(greater(lesser(fraction, high - low.epsilon()), low + low.epsilon())));
}

}  // namespace kernelc::solve
