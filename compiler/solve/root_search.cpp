#include "compiler/solve/root_search.hpp"

#include <cmath>

namespace kernelc::solve {
namespace {

// Newton's method needs about this many tries, and after the second number bisection takes over.
constexpr double usual_tries = 5;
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
  }
}

void RootSearch::stand_at(const std::vector<Watch>& watches) {
  for (std::size_t i = 0; i < watches.size(); ++i) {
    distances_[i].set(watches[i].distance);
    rates_[i].set(watches[i].rate);
  }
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
  return select(is_on_it, low, select(is_inside(newton), newton, fallback));
}

// The least value of the cubic that has the watch's values and rates at both ends. It may hide two roots.
RootSearch::Dip RootSearch::dip(std::size_t which, Term point, const Watch& watch) const {
  const Term width = point - *low_;
  const Term rise = watch.distance - *distances_[which];
  const Term linear = *rates_[which] * width;
  const Term square = rise * 3 - linear * 2 - watch.rate * width;
  const Term cube = rise - linear - square;
  const Term root = sqrt(square * square - linear * cube * 3);
  const Term is_convex = square > 0;
  const Term share = select(is_convex, -linear, root - square) / select(is_convex, square + root, cube * 3);
  return {*low_ + width * share, *distances_[which] + share * (linear + share * (square + share * cube))};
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
    // The cubic sags below its ends by at most 4/27 of this.
    const Term sag = width * (greater(-*rates_[i], 0) + greater(watch.rate, 0));
    is_past = is_past || (watch.is_watched && watch.is_crossed);
    is_suspect = is_suspect || (watch.is_watched && lesser(*distances_[i], watch.distance) < sag * 0.2);
  }

  const Cell earlier(work_.flow, point);
  const Cell next(work_.flow, *end_);
  const Cell is_smothered(work_.flow, work_.truth(false));
  work_.flow.branch(is_past || is_suspect || *is_bracketed_, [&] {
    const Term margin = tolerance();
    for (std::size_t i = 0; i < watches.size(); ++i) {
      const Watch& watch = watches[i];
      const Term is_just_past =
          width <= margin || (trusts_estimates() && watch.rate < 0 && watch.distance >= watch.rate * margin);
      // Aiming a little beyond the root lets the next look settle it.
      const Term aim = lesser(root_estimate(i, point, watch) + margin * 0.5, point - margin * 0.5);
      earlier.set_if(watch.is_watched && watch.is_crossed && !is_just_past && aim < *earlier, aim);

      const auto [place, depth] = dip(i, point, watch);
      const Term is_deep = depth < greater(lesser(*distances_[i], watch.distance), 0) * 0.25;
      const Term is_between = *low_ + margin < place && place < point - margin;
      earlier.set_if(watch.is_watched && trusts_estimates() && is_deep && is_between && place < *earlier,
                     place);
      is_smothered.set(*is_smothered || (*rates_[i] < 0 && *distances_[i] <= -*rates_[i] * crowded_gap() &&
                                         *low_ <= place && place <= *low_ + crowded_gap() && place < point));
    }
    const Term is_clear = (*earlier).is(point);
    high_.set_if(is_past, point);
    is_bracketed_.set(select(is_clear && *high_ <= point, work_.truth(false), *is_bracketed_ || is_past));
    const Term onward = select(*is_bracketed_, next_after(point, watches), *end_);
    next.set(select(is_clear, onward, *earlier));
    const Term goes_on = !is_clear || *is_bracketed_;
    tries_.set_if(goes_on, *tries_ + 1);
    patience_.set_if(goes_on && *tries_ > usual_tries && *patience_ < std::pow(point.epsilon(), -1.0 / 3),
                     *patience_ * 4);
  });

  const Term is_clear = (*earlier).is(point);
  low_.set_if(is_clear, point);
  for (std::size_t i = 0; i < watches.size(); ++i) {
    distances_[i].set_if(is_clear, watches[i].distance);
    rates_[i].set_if(is_clear, watches[i].rate);
  }
  return {is_clear, is_clear && is_past, *next, *is_smothered};
}

}  // namespace kernelc::solve
