#include "compiler/solve/events/equalities.hpp"

namespace kernelc::solve {

Equalities::Equalities(Workspace& work, const std::vector<Cell>& frozen, const std::vector<Cell>& pinned,
                       Term t, const Tensor& y)
    : work_(work), frozen_(frozen), pinned_(pinned) {
  for (const Gap& gap : measure(t, y)) {
    const Term band = *frozen[gap.which];
    const Term distance = abs(gap.value);
    const Term has_met = !is_finite(band) && (gap.is_crossed || distance <= gap.blur);
    // A step that is timed to leave the band may land just inside it.
    const Term stays = is_finite(band) && distance <= band * 0.75;
    arrivals_.push_back({has_met, has_met || stays, distance, select(has_met, distance * 2, band)});
  }
}

std::vector<Equalities::Gap> Equalities::measure(Term t, const Tensor& y) const {
  Ode& ode = work_.ode;
  const Switches& switches = ode.switches();
  if (!switches.has_equality()) return {};
  const Reading reading = ode.read(t, y);
  const Values rates = ode.rates(t, y, reading.slope, [&](Value time, const Tensor& state) {
    return ode.read(time, state).switches.values;
  });
  std::vector<Gap> gaps;
  for (std::size_t low = 0; low < rates.size(); ++low) {
    const std::size_t which = switches.switch_of(low);
    if (!switches.is_equality(which)) continue;
    const std::size_t high = low + 1;
    const Term band = *frozen_[which];
    const auto of = [&](const Values& all, std::size_t i) { return work_.term(all[i]); };
    const Values& values = reading.switches.values;
    const Term value =
        select(band < 0, -of(values, high), of(values, low) - select(is_finite(band), band, 0));
    const Term rate = select(band < 0, of(rates, high), of(rates, low));
    const Term blur = select(is_finite(rate), abs(rate) * work_.slack(t) * 4, 0);
    gaps.push_back({which, work_.held(value), work_.held(blur),
                    of(reading.switches.are_crossed, low) || of(reading.switches.are_crossed, high)});
    low = high;
  }
  return gaps;
}

Term Equalities::refreeze(Term t, const Tensor& y, Term before_actions) const {
  Term has_changed = work_.truth(false);
  auto arrival = arrivals_.begin();
  for (const Gap& gap : measure(t, y)) {
    const Cell& frozen = frozen_[gap.which];
    const Term distance = abs(gap.value);
    const Values& slots = work_.ode.sliding.slots;
    const Term slides = slots.empty() ? work_.truth(false) : work_.term(slots[gap.which]) >= 0;
    const Term is_near = distance <= gap.blur;
    const Term stays =
        (arrival->has_met && before_actions) || (arrival->is_equal && distance <= arrival->distance * 2);
    const Term band = greater(select(stays, arrival->band, 0), gap.blur * 2);
    const Term seen =
        select(is_near || stays || slides, band, select(gap.value < 0, -work_.never(), work_.never()));
    const Term outcome = pinned_.empty() ? seen : select(*pinned_[gap.which], *frozen, seen);
    has_changed = has_changed || !(outcome.is(*frozen) || (is_finite(outcome) && is_finite(*frozen)));
    frozen.set(outcome);
    ++arrival;
  }
  return has_changed;
}

}  // namespace kernelc::solve
