#include "compiler/solve/events/arrivals.hpp"

#include <cmath>
#include <numbers>

#include "compiler/solve/problem/sliding_field.hpp"

namespace kernelc::solve {
namespace {

class ArrivalSearch {
 public:
  ArrivalSearch(Workspace& work, Term t, const Tensor& y)
      : work_(work),
        ode_(work.ode),
        families_(work.ode.sliding_field()->families()),
        t_(t),
        y_(y),
        frozen_(work.ode.setting.frozen),
        none_(work.term(work.build.integer(-1))) {}

  Arrivals run() {
    const Reading before = ode_.read(t_, y_);
    const Reading after = read_thawed(t_, y_);
    Arrivals found{.conditions = after.conditions};
    const Term any = find_leaders(before, after, found);
    for (const Value outcome : frozen_)
      sides_.push_back({{work_.flow, none_}, {work_.flow, outcome}, {work_.flow, outcome}});
    work_.flow.branch(rarely(any), [&] {
      work_.flow.repeat(none_.like(0), none_.like(2), false,
                        [&](Value side) { probe(work_.term(side).is(1), before, after, found.leaders); });
    });
    for (const Sides& sides : sides_) {
      found.families.push_back(*sides.family);
      found.near_outcomes.push_back(*sides.near);
      found.far_outcomes.push_back(*sides.far);
    }
    return found;
  }

 private:
  struct Sides {
    Cell family;
    Cell near;
    Cell far;
  };

  /// An event function's value, and its rates in two arbitrary directions, which tell surfaces apart.
  struct Plane {
    Term value;
    Term one;
    Term other;

    [[nodiscard]] Term steepness() const { return abs(one) + abs(other); }
  };

  Reading read_thawed(Value t, const Tensor& y) {
    const SwitchSetting outside = ode_.setting;
    for (std::size_t i = 0; i < frozen_.size(); ++i)
      ode_.setting.is_thawed[i] =
          work_.truth(!ode_.switches().is_timed(i) && !ode_.switches().is_equality(i));
    Reading reading = ode_.read(t, y);
    ode_.setting = outside;
    return reading;
  }

  // Of switches that flip together, the first is reached on both sides.
  Term find_leaders(const Reading& before, const Reading& after, Arrivals& found) {
    const Values rates = ode_.rates(
        t_, y_, after.slope, [&](Value t, const Tensor& y) { return ode_.read(t, y).switches.values; });
    Term any = work_.truth(false);
    for (const SurfaceFamily& family : families_) {
      Term leader = none_;
      Term level = t_.like(0);
      for (const std::size_t i : family.functions) {
        const Term leads = leader < 0 && work_.term(before.switches.are_crossed[i]) &&
                           work_.progress(work_.term(rates[i])) > 0;
        leader = select(leads, none_.like(static_cast<double>(i)), leader);
        level = select(leads, work_.term(before.switches.values[i]), level);
      }
      found.leaders.push_back(leader);
      found.levels.push_back(work_.held(level));
      any = any || leader >= 0;
    }
    return any;
  }

  std::vector<Plane> planes(Term t, const Tensor& y, const Reading& reading) {
    const auto rates = [&](double stride) {
      const Tensor direction = work_.tensors.generate(y.type, y.shape, [&](Value i) -> Value {
        const Term count = (work_.term(i).to(t.type()) + 1) * stride;
        return (count - count.with(Op::floor)) * 4 - 2;
      });
      return ode_.rates(t, y, direction, [&](Value time, const Tensor& state) {
        return read_thawed(time, state).switches.values;
      });
    };
    const Values one = rates(std::numbers::phi);
    const Values other = rates(std::numbers::sqrt3);
    std::vector<Plane> all;
    for (std::size_t i = 0; i < one.size(); ++i)
      all.push_back({work_.term(reading.switches.values[i]), work_.term(one[i]), work_.term(other[i])});
    return all;
  }

  static Term coincide(const Plane& own, const Plane& leader) {
    const Term scale = own.steepness() * leader.steepness();
    const Term skew = abs(own.one * leader.other - own.other * leader.one);
    return skew < scale * std::pow(scale.epsilon(), 0.4) &&
           abs(own.value) * leader.steepness() <= abs(leader.value) * own.steepness() * 4;
  }

  // Looks a little to one side, since the sample may be exactly on the surface, where `sign` is 0. The jump
  // in the slope leads across, even where the slope itself only grazes the surface.
  void probe(Term is_ahead, const Reading& before, const Reading& after, const std::vector<Term>& leaders) {
    const Term way = work_.progress(moment_at(work_, t_) * select(is_ahead, t_.like(16), -16));
    const Tensor y = work_.advanced(work_.advanced(y_, before.slope, way), after.slope, -way);
    const Reading reading = read_thawed(t_, y);
    const std::vector<Plane> all = planes(t_, y, reading);
    const Switches& switches = ode_.switches();
    for (std::size_t k = 0; k < families_.size(); ++k) {
      Plane leader{t_.like(0), t_.like(0), t_.like(0)};
      for (const std::size_t i : families_[k].functions) {
        const Term leads = leaders[k].is(static_cast<double>(i));
        leader = {select(leads, all[i].value, leader.value), select(leads, all[i].one, leader.one),
                  select(leads, all[i].other, leader.other)};
      }
      for (std::size_t i = 0; i < all.size(); ++i) {
        if (!families_[k].members.contains(switches.switch_of(i))) continue;
        sides_[switches.switch_of(i)].family.set_if(
            leaders[k].is(static_cast<double>(i)) || coincide(all[i], leader), static_cast<double>(k));
      }
    }
    for (std::size_t i = 0; i < sides_.size(); ++i) {
      const Term now = work_.term(after.switches.outcomes[i]);
      const Term has_flipped = now.with(Op::not_equal, frozen_[i]);
      const Term there = work_.term(reading.switches.outcomes[i]);
      sides_[i].near.set_if(!is_ahead && !has_flipped, there);
      sides_[i].far.set(select(has_flipped, now, there));
    }
  }

  Workspace& work_;
  Ode& ode_;
  const std::vector<SurfaceFamily>& families_;
  Term t_;
  Tensor y_;
  Values frozen_;
  Term none_;
  std::vector<Sides> sides_;
};

}  // namespace

Arrivals find_arrivals(Workspace& work, Term t, const Tensor& y) { return ArrivalSearch(work, t, y).run(); }

Term moment_at(const Workspace& work, Term t) {
  return work.held(work.slack(greater(abs(t), work.span_at(t) * std::sqrt(t.epsilon()))));
}

}  // namespace kernelc::solve
