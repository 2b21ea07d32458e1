#include "compiler/solve/root_search.hpp"

#include <cmath>

namespace kernelc::solve {
namespace {

// Estimates that are close need about this many tries, and after the second number bisection takes over.
constexpr double usual_tries = 3;
constexpr double estimated_tries = 16;

}  // namespace

RootSearch::RootSearch(Workspace& work, std::size_t watches)
    : work_(work),
      low_(work.flow, work.t0),
      high_(work.flow, work.t0),
      end_(work.flow, work.t0),
      is_bracketed_(work.flow, work.truth(false)),
      resolution_(work.flow, work.t0.like(0)),
      patience_(work.flow, work.t0.like(1)),
      tries_(work.flow, work.t0.like(0)) {
  for (std::size_t i = 0; i < watches; ++i) {
    distances_.emplace_back(work.flow, work.t0.like(1));
    rates_.emplace_back(work.flow, work.t0.like(0));
    are_bouncing_.emplace_back(work.flow, work.truth(false));
  }
}

void RootSearch::stand_at(const std::vector<Watch>& watches) {
  for (std::size_t i = 0; i < watches.size(); ++i) {
    distances_[i].set(watches[i].distance);
    rates_[i].set(watches[i].rate);
  }
}

void RootSearch::note_bounces(Term is_instant, Term has_acted, const std::vector<Watch>& watches) {
  for (std::size_t i = 0; i < watches.size(); ++i) {
    const Term is_still_on_root = *distances_[i] <= 0 && watches[i].distance <= *distances_[i] * -2;
    are_bouncing_[i].set_if(is_instant, has_acted && is_still_on_root && watches[i].rate < 0);
  }
}

Term RootSearch::way_to_root() const {
  Term way = work_.never();
  for (std::size_t i = 0; i < rates_.size(); ++i) {
    const Term own = *distances_[i] / -work_.held(*rates_[i]);
    way = select(*rates_[i] < 0 && own < way, own, way);
  }
  return way;
}

// A watch that has lost its value, as log(y) does below 0, may have passed a root on the way there.
Term RootSearch::has_crossed(std::size_t which, const Watch& watch) const {
  const Term has_lost_value =
      (*distances_[which]).is(*distances_[which]) && !watch.distance.is(watch.distance);
  return watch.is_watched && (watch.is_crossed || has_lost_value);
}

RootSearch::Cubic RootSearch::cubic(std::size_t which, Term point, const Watch& watch) const {
  const Term width = point - *low_;
  const Term rise = watch.distance - *distances_[which];
  const Term linear = *rates_[which] * width;
  const Term square = rise * 3 - linear * 2 - watch.rate * width;
  return {linear, square, rise - linear - square};
}

// The bound lets t^2 and t^3 leave a root in one step.
Term RootSearch::is_wild(std::size_t which, Term point, const Watch& watch) const {
  const Cubic shape = cubic(which, point, watch);
  return abs(shape.cube) + abs(shape.square) * 0.5 >
         greater(abs(*distances_[which]), abs(watch.distance)) * 1.1;
}

void RootSearch::begin(Term start, Term end) {
  low_.set(start);
  high_.set(end);
  end_.set(end);
  is_bracketed_.set(false);
  resolution_.set(work_.slack(greater(abs(start), abs(end))) * 0.5);
  patience_.set(start.like(1));
  tries_.set(start.like(0));
}

Term RootSearch::crowded_gap() const { return *resolution_ * std::pow(work_.t0.epsilon(), -0.25); }

Term RootSearch::trusts_estimates() const { return *tries_ < estimated_tries; }

// Newton's step from the nearer end, or else the secant's, or else the middle.
Term RootSearch::root_estimate(std::size_t which, Term point, const Watch& watch) const {
  const Term low = *low_;
  const Term behind = *distances_[which];
  const Term is_heading_out = *rates_[which] < 0;
  const Term starts_behind = is_heading_out && abs(behind) <= abs(watch.distance);
  const Term newton =
      select(starts_behind, low, point) -
      select(starts_behind, behind, watch.distance) / select(starts_behind, *rates_[which], watch.rate);
  const Term secant = low + (point - low) * (behind / (behind - watch.distance));
  const auto is_inside = [&](Term guess) { return trusts_estimates() && low <= guess && guess <= point; };
  const Term middle = low + (point - low) * 0.5;
  const Term fallback = select(is_inside(secant) && *rates_[which] <= 0, secant, middle);
  const Term is_on_it = trusts_estimates() && behind <= 0 && *rates_[which] <= 0;
  // From far beyond a brief hop, Newton's step would only halve the way.
  const auto [linear, square, cube] = cubic(which, point, watch);
  const Term hop = (linear + sqrt(linear * linear - square * behind * 4)) / (square * -2);
  const Term is_hop = trusts_estimates() && linear > 0 && hop > 0 && hop < 0.5;
  return select(is_on_it, low,
                select(is_hop, low + (point - low) * hop, select(is_inside(newton), newton, fallback)));
}

// The least that a watch may be between two points, which may hide two roots. The cubic cannot follow a V,
// such as the distance in a flyby, but nothing convex goes below the tangents at its ends.
RootSearch::Dip RootSearch::dip(std::size_t which, Term point, const Watch& watch) const {
  const Term width = point - *low_;
  const auto [linear, square, cube] = cubic(which, point, watch);
  const Term root = sqrt(square * square - linear * cube * 3);
  const Term is_convex = square > 0;
  const Term share = select(is_convex, -linear, root - square) / select(is_convex, square + root, cube * 3);
  const Term depth = *distances_[which] + share * (linear + share * (square + share * cube));

  const Term last_slope = watch.rate * width;
  const Term meeting = (watch.distance - *distances_[which] - last_slope) / (linear - last_slope);
  const Term tip = *distances_[which] + linear * meeting;
  const Term is_v = linear < 0 && last_slope > 0 && meeting > 0 && meeting < 1 && tip < 0 && depth > 0;
  return {*low_ + width * select(is_v, meeting, share), select(is_v, tip, depth)};
}

Term RootSearch::next_after(Term point, const std::vector<Watch>& watches) const {
  Term next = *high_;
  for (const Watch& watch : watches) {
    const Term newton = point + greater(-watch.distance / watch.rate, 0) + tolerance() * 0.5;
    next = select(watch.is_watched && watch.rate < 0 && newton < next, newton, next);
  }
  const Term middle = select(*high_ - point <= tolerance(), *high_, point + (*high_ - point) * 0.5);
  return select(trusts_estimates(), next, middle);
}

RootSearch::Verdict RootSearch::examine(Term point, const std::vector<Watch>& watches) {
  const Term width = point - *low_;
  Term is_past = work_.truth(false);
  Term is_suspect = is_past;
  for (std::size_t i = 0; i < watches.size(); ++i) {
    const Watch& watch = watches[i];
    // A dip goes below the nearer end by at most a quarter of this.
    const Term sag = width * (greater(-*rates_[i], 0) + greater(watch.rate, 0));
    is_past = is_past || has_crossed(i, watch);
    is_suspect = is_suspect || (watch.is_watched && lesser(*distances_[i], watch.distance) < sag * 0.25);
  }

  const Cell earlier(work_.flow, point);
  const Cell next(work_.flow, *end_);

  work_.flow.branch(is_past || is_suspect || *is_bracketed_, [&] {
    // A root far short of the step's end is found as finely as its own time allows.
    const Term size = greater(greater(abs(*low_), abs(point)), abs(*end_) * std::sqrt(point.epsilon()));
    resolution_.set(work_.slack(size) * 0.5);
    const Term margin = tolerance();
    for (std::size_t i = 0; i < watches.size(); ++i) {
      const Watch& watch = watches[i];
      const Term is_just_past =
          width <= margin || (trusts_estimates() && watch.rate < 0 && watch.distance >= watch.rate * margin);
      // Aiming a little beyond the root lets the next look settle it.
      const Term aim = lesser(root_estimate(i, point, watch) + margin * 0.5, point - margin * 0.5);
      earlier.set_if(has_crossed(i, watch) && !is_just_past && aim < *earlier, aim);

      const auto [place, depth] = dip(i, point, watch);
      const Term is_deep = depth < greater(lesser(*distances_[i], watch.distance), 0) * 0.25;
      const Term is_between = *low_ + margin < place && place < point - margin;
      earlier.set_if(watch.is_watched && trusts_estimates() && is_deep && is_between && place < *earlier,
                     place);
    }
    const Term is_clear = (*earlier).is(point);
    high_.set_if(is_past, point);
    is_bracketed_.set(select(is_clear && *high_ <= point, work_.truth(false), *is_bracketed_ || is_past));
    const Term onward = select(*is_bracketed_, next_after(point, watches), *end_);
    next.set(select(is_clear, onward, *earlier));
    const Term goes_on = !is_clear || *is_bracketed_;
    tries_.set_if(goes_on, *tries_ + 1);
    const Term is_creeping = goes_on && *tries_ > usual_tries && abs(*next - point) <= margin;
    patience_.set_if(is_creeping && *patience_ < std::pow(point.epsilon(), -1.0 / 3), *patience_ * 4);
  });

  const Term is_clear = (*earlier).is(point);
  low_.set_if(is_clear, point);
  Term has_turned = work_.truth(false);
  for (std::size_t i = 0; i < watches.size(); ++i) {
    has_turned = has_turned || (*are_bouncing_[i] && !watches[i].is_crossed && watches[i].rate > 0);
    distances_[i].set_if(is_clear, watches[i].distance);
    rates_[i].set_if(is_clear, watches[i].rate);
  }
  return {is_clear, is_clear && is_past, *next, is_clear && has_turned};
}

}  // namespace kernelc::solve
