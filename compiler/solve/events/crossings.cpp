#include "compiler/solve/events/crossings.hpp"

namespace kernelc::solve {
namespace {

std::vector<Term> values_of(const EventValues& all) {
  std::vector<Term> values;
  for (const EventValue& one : all) values.push_back(one.value);
  return values;
}

}  // namespace

Crossings::Crossings(Workspace& work, Bridge& bridge, Functions functions, const EventValues& at_start,
                     std::vector<Term> is_left_out)
    : work_(work),
      bridge_(bridge),
      functions_(std::move(functions)),
      at_start_(values_of(at_start)),
      is_left_out_(std::move(is_left_out)),
      variances_(bridge.variances([&](Term t, const Tensor& y) { return values_of(functions_(t, y)); })) {
  // In f32, a root may be found no closer than the leaf that it lies in.
  const double nearness = WienerCell::leaf * (work.t0.type() == ir::Type::f32 ? 16 : 1e-4);
  for (std::size_t i = 0; i < at_start_.size(); ++i)
    pauses_.push_back(bridge.from().fraction > 0 && at_start_[i] * at_start_[i] < variances_[i] * nearness);
}

Term Crossings::may_cross(std::size_t which, Term first, const EventValue& last, Term width) const {
  return !is_left_out_[which] &&
         (last.is_crossed || Bridge::may_reach_zero(first, last.value, variances_[which], width));
}

Term Crossings::may_cross(const EventValues& at_end) const {
  Term may = work_.truth(false);
  for (std::size_t i = 0; i < at_end.size(); ++i)
    may = may || may_cross(i, at_start_[i], at_end[i], bridge_.width());
  return may;
}

std::pair<Term, Term> Crossings::search(Term end, const RootFinder& find_root) const {
  const Term pause_end = work_.held(lesser(bridge_.from().fraction + pause, bridge_.end_fraction()));
  std::vector<Cell> passed;
  for (const Term value : at_start_) passed.emplace_back(work_.flow, value);
  const Cell reached(work_.flow, work_.held(bridge_.from().fraction));
  const Cell is_found(work_.flow, work_.truth(false));
  const Cell t(work_.flow, end);
  EventValues seen;
  Term fraction = pause_end;
  const auto counts = [&](std::size_t i) {
    return !is_left_out_[i] && (!pauses_[i] || fraction >= pause_end);
  };
  const auto look = [&](const Bridge::View& view) {
    seen = functions_(view.t, view.y);
    fraction = view.fraction;
    Term may = work_.truth(false);
    for (std::size_t i = 0; i < seen.size(); ++i)
      may = may || (counts(i) && may_cross(i, *passed[i], seen[i], view.width));
    return may;
  };
  const auto pass = [&](Term is_passed) {
    Term has_crossed = work_.truth(false);
    for (std::size_t i = 0; i < seen.size(); ++i) {
      passed[i].set_if(is_passed, seen[i].value);
      has_crossed = has_crossed || (seen[i].is_crossed && counts(i));
    }
    is_found.set(is_passed && has_crossed);
    reached.set_if(is_passed && !has_crossed, fraction);
    return *is_found;
  };
  bridge_.search(end, {look, pass}, [&](const Interpolant& leaf) {
    work_.flow.branch(*is_found, [&] {
      const Term began_in_pause = *reached < pause_end;
      std::vector<Term> is_ignored;
      for (std::size_t i = 0; i < pauses_.size(); ++i)
        is_ignored.push_back(is_left_out_[i] || (pauses_[i] && began_in_pause));
      const auto [is_root, root] = find_root(leaf, is_ignored);
      is_found.set(is_root || began_in_pause);
      t.set_if(*is_found, select(is_root, root, leaf.t1));
    });
    return std::pair(*is_found, *t);
  });
  return {*is_found, *t};
}

}  // namespace kernelc::solve
