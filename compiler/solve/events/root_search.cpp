#include "compiler/solve/events/root_search.hpp"

#include <cmath>

namespace kernelc::solve {
namespace {

// Counts of iterations: Newton's method seldom needs more than the first, and after the second bisection
// takes over. A dip that is still in doubt after the third only touches 0.
constexpr double usual_iterations = 3;
constexpr double newton_iterations = 24;
constexpr double dip_iterations = 100;
// Enough to bisect any interval down to the smallest real.
constexpr std::int64_t most_iterations = 5000;

/// The cubic, in the fraction of an interval, that has a function's values and rates at both ends.
struct HermiteCubic {
  HermiteCubic(const EventValue& first, const EventValue& last, Term width)
      : linear(first.rate * width),
        square((last.value - first.value) * 3 - linear * 2 - last.rate * width),
        cube(last.value - first.value - linear - square) {}

  Term linear;
  Term square;
  Term cube;
};

/// The least that a function may be between two points, and the fraction of the way at which it is.
struct Dip {
  Term fraction;
  Term depth;
};

// The cubic cannot follow a V, such as the distance in a flyby, but nothing convex goes below its tangents.
Dip dip_between(const EventValue& first, const EventValue& last, Term width) {
  const auto [linear, square, cube] = HermiteCubic(first, last, width);
  const Term root = sqrt(square * square - linear * cube * 3);
  const Term is_convex = square > 0;
  const Term fraction =
      select(is_convex, -linear, root - square) / select(is_convex, square + root, cube * 3);
  const Term depth = first.value + fraction * (linear + fraction * (square + fraction * cube));

  const Term last_slope = last.rate * width;
  const Term meeting = (last.value - first.value - last_slope) / (linear - last_slope);
  const Term tip = first.value + linear * meeting;
  const Term is_v = linear < 0 && last_slope > 0 && meeting > 0 && meeting < 1 && tip < 0 && !(depth <= 0);
  return {select(is_v, meeting, fraction), select(is_v, tip, depth)};
}

/// Walks along the step. Nothing has a root before `low_`; and something has one before `high_`, if that is
/// finite.
class RootSearch {
 public:
  RootSearch(Workspace& work, Term start, const EventValues& at_start, Term end)
      : work_(work),
        end_(end),
        low_(work.flow, start),
        before_low_(work.flow, start),
        high_(work.flow, work.never()),
        point_(work.flow, end),
        patience_(work.flow, end.like(1)),
        is_found_(work.flow, work.truth(false)),
        goes_on_(work.flow, work.truth(true)) {
    for (const EventValue& first : at_start)
      at_low_.push_back({{work.flow, first.value}, {work.flow, first.rate}, {work.flow, work.truth(false)}});
  }

  Root run(const std::function<EventValues(Term)>& evaluate) {
    const auto iterate = [&](Value iteration) { examine(work_.term(iteration), evaluate(*point_)); };
    work_.flow.repeat(work_.build.integer(0), work_.build.integer(most_iterations), false, iterate,
                      goes_on_.slot());
    Root root{*is_found_, *low_, *before_low_};
    for (std::size_t i = 0; i < at_low_.size(); ++i) root.values.push_back(at_low(i));
    return root;
  }

 private:
  struct Stored {
    Cell value;
    Cell rate;
    Cell is_crossed;
  };

  /// What one function says of the interval from `low_` to `point_`.
  struct Finding {
    Term is_crossed;
    Term is_far_past;  ///< it has crossed, and not just before the point
    Term newton;
  };

  [[nodiscard]] EventValue at_low(std::size_t i) const {
    return {*at_low_[i].value, *at_low_[i].rate, *at_low_[i].is_crossed};
  }
  [[nodiscard]] Term width() const { return *point_ - *low_; }
  [[nodiscard]] Term is_inside(Term guess) const { return *low_ <= guess && guess <= *point_; }

  // A root far short of the step's end is found as finely as its own time allows.
  [[nodiscard]] Term tolerance() const {
    const Term size = greater(greater(abs(*low_), abs(*point_)), abs(end_) * std::sqrt(end_.epsilon()));
    return work_.slack(size) * (*patience_ * 0.5);
  }

  [[nodiscard]] Finding assess(const EventValue& first, const EventValue& last, Term trusts_newton) const {
    // A function that has lost its value, as log(y) does below 0, may have passed a root on the way there.
    const Term is_crossed = last.is_crossed || (first.value.is(first.value) && !last.value.is(last.value));
    const Term is_just_past =
        width() <= tolerance() || (trusts_newton && last.rate < 0 && last.value >= last.rate * tolerance());
    const Term from_low = is_crossed && first.rate < 0 && abs(first.value) <= abs(last.value);
    const Term correction =
        select(from_low, first.value, last.value) / select(from_low, first.rate, last.rate);
    return {is_crossed, is_crossed && !is_just_past, select(from_low, *low_, *point_) - correction};
  }

  // Newton's estimate, or else the secant's, or else the middle.
  [[nodiscard]] Term safe_estimate(const EventValue& first, const EventValue& last, Term newton,
                                   Term trusts_newton) const {
    const Term secant = *low_ + width() * (first.value / (first.value - last.value));
    const Term fallback = select(is_inside(secant) && first.rate <= 0, secant, *low_ + width() * 0.5);
    // From far beyond a brief hop, Newton's step would only halve the way.
    const auto [linear, square, cube] = HermiteCubic(first, last, width());
    const Term hop = (linear + sqrt(linear * linear - square * first.value * 4)) / (square * -2);
    const Term estimate = select(linear > 0 && hop > 0 && hop < 0.5, *low_ + width() * hop,
                                 select(is_inside(newton), newton, fallback));
    const Term is_on_it = first.value <= 0 && first.rate <= 0;
    return select(trusts_newton, select(is_on_it, *low_, estimate), *low_ + width() * 0.5);
  }

  /// Where to look for a root that `point_` is far past; or `point_`, if there is none.
  Term back_to_root(const EventValues& values, const std::vector<Finding>& findings, Term trusts_newton) {
    const auto earliest = [&](const std::function<Term(std::size_t)>& estimate) {
      Term aim = *point_;
      for (std::size_t i = 0; i < values.size(); ++i) {
        // Aiming a little beyond the root lets the next look settle it.
        const Term own = lesser(estimate(i) + tolerance() * 0.5, *point_ - tolerance() * 0.5);
        aim = select(findings[i].is_far_past && own < aim, own, aim);
      }
      return aim;
    };
    Term needs_care = work_.truth(false);
    for (std::size_t i = 0; i < values.size(); ++i) {
      const Term is_plain = trusts_newton && at_low(i).rate < 0 && is_inside(findings[i].newton);
      needs_care = needs_care || (findings[i].is_far_past && !is_plain);
    }
    const Cell aim(work_.flow, earliest([&](std::size_t i) { return findings[i].newton; }));
    work_.flow.branch(rarely(needs_care), [&] {
      aim.set(earliest([&](std::size_t i) {
        return safe_estimate(at_low(i), values[i], findings[i].newton, trusts_newton);
      }));
    });
    return *aim;
  }

  /// Where to look for two roots that hide before `point_`; or `aim`, if there are none.
  Term back_to_dip(const EventValues& values, Term is_wanted, Term aim) {
    Term is_suspect = work_.truth(false);
    for (std::size_t i = 0; i < values.size(); ++i)
      is_suspect = is_suspect || may_dip(at_low(i), values[i], width());
    const Cell earlier(work_.flow, aim);
    work_.flow.branch(rarely(is_wanted && is_suspect && width() > tolerance() * 2), [&] {
      for (std::size_t i = 0; i < values.size(); ++i) {
        const auto [fraction, depth] = dip_between(at_low(i), values[i], width());
        const Term place = *low_ + width() * fraction;
        const Term is_deep = depth < greater(lesser(at_low(i).value, values[i].value), 0) * 0.25;
        const Term is_between = *low_ + tolerance() < place && place < *point_ - tolerance();
        earlier.set_if(is_deep && is_between && place < *earlier, place);
      }
    });
    return *earlier;
  }

  /// Where to look next, once all is clear up to `point_`.
  [[nodiscard]] Term onward(const EventValues& values, const std::vector<Finding>& findings,
                            Term trusts_newton) const {
    Term aim = *high_;
    for (std::size_t i = 0; i < values.size(); ++i) {
      const Term own = greater(findings[i].newton, *point_) + tolerance() * 0.5;
      aim = select(values[i].rate < 0 && own < aim, own, aim);
    }
    const Term rest = *high_ - *point_;
    const Term middle = select(rest <= tolerance(), *high_, *point_ + rest * 0.5);
    return select(*high_ < work_.never(), select(trusts_newton, aim, middle), end_);
  }

  void examine(Term iteration, const EventValues& values) {
    const Term point = *point_;
    const Term trusts_newton = iteration < newton_iterations;
    std::vector<Finding> findings;
    Term is_past = work_.truth(false);
    for (std::size_t i = 0; i < values.size(); ++i) {
      findings.push_back(assess(at_low(i), values[i], trusts_newton));
      is_past = is_past || findings.back().is_crossed;
    }
    const Term root_aim = back_to_root(values, findings, trusts_newton);
    const Term earlier = back_to_dip(values, root_aim.is(point) && iteration < dip_iterations, root_aim);
    const Term is_clear = earlier.is(point);
    // A lost value may be back at `low_` by now, and `high_` then brackets nothing.
    const Term next =
        select(is_clear, select(*high_ <= point, end_, onward(values, findings, trusts_newton)), earlier);

    // Estimates creep where rounding makes a function flat.
    const Term is_creeping = iteration >= usual_iterations && abs(next - point) <= tolerance();
    patience_.set_if(is_creeping && *patience_ < std::pow(point.epsilon(), -1.0 / 3), *patience_ * 4);
    high_.set(select(is_past, point, select(*high_ <= point, work_.never(), *high_)));
    before_low_.set(*low_);
    low_.set_if(is_clear, point);
    for (std::size_t i = 0; i < values.size(); ++i) {
      at_low_[i].value.set_if(is_clear, values[i].value);
      at_low_[i].rate.set_if(is_clear, values[i].rate);
      at_low_[i].is_crossed.set(values[i].is_crossed);
    }
    point_.set(next);
    is_found_.set(is_past);
    goes_on_.set(!(is_clear && (is_past || point.is(end_))));
  }

  Workspace& work_;
  Term end_;
  Cell low_;
  Cell before_low_;
  Cell high_;
  Cell point_;
  Cell patience_;  ///< widens the tolerance
  Cell is_found_;
  Cell goes_on_;
  std::vector<Stored> at_low_;
};

}  // namespace

std::pair<Term, Term> midway_tangents(const EventValue& first, const EventValue& last, Term width) {
  return {fma(first.rate, width * 0.5, first.value), fma(last.rate, width * -0.5, last.value)};
}

Term may_dip(const EventValue& first, const EventValue& last, Term width) {
  const auto [from_first, from_last] = midway_tangents(first, last, width);
  return !(lesser(from_first, from_last) >= 0);
}

Term may_roughly_dip(const EventValue& first, const EventValue& last, Term width) {
  const auto [from_first, from_last] = midway_tangents(first, last, width);
  const Term least = lesser(lesser(first.value, last.value), lesser(from_first, from_last));
  return !(least >= (abs(first.rate) + abs(last.rate)) * (width * 0.1));
}

Term only_falls(const EventValue& first, const EventValue& last, Term width) {
  return first.rate < 0 && last.rate < 0 &&
         fma(first.rate + last.rate, width * (1.0 / 3), first.value) > last.value;
}

Root find_first_root(Workspace& work, Term start, const EventValues& at_start, Term end,
                     const std::function<EventValues(Term)>& evaluate) {
  const lower::Flow::Frame frame(work.flow);
  return RootSearch(work, start, at_start, end).run(evaluate);
}

}  // namespace kernelc::solve
