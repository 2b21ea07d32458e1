#include "compiler/solve/outputs/rough_peaks.hpp"

namespace kernelc::solve {

RoughPeaks::RoughPeaks(Workspace& work, Bridge& bridge, Bridge::Function heights, Records records)
    : work_(work),
      bridge_(bridge),
      heights_(std::move(heights)),
      records_(std::move(records)),
      at_start_(heights_(bridge.from().t, bridge.from().y)),
      variances_(bridge.variances(heights_)) {}

Term RoughPeaks::may_beat_records(const std::vector<Term>& first, const std::vector<Term>& last,
                                  Term width) const {
  Term may = work_.truth(false);
  for (std::size_t i = 0; i < first.size(); ++i) {
    const Term record = greater(records_(i), last[i]);
    may =
        may || Bridge::may_reach_zero(greater(record - first[i], 0), record - last[i], variances_[i], width);
  }
  return may;
}

void RoughPeaks::search(Term end, const Take& take) const {
  // Coarse passes first raise the records, so that a fine one need not climb every rise on the way.
  constexpr int levels_in_pass = 4;
  const Cell finest(work_.flow, end.like(1));
  work_.flow.repeat(work_.build.integer(0), work_.build.integer(WienerCell::levels / levels_in_pass), false,
                    [&](Value) {
                      finest.set(*finest * (1.0 / (1 << levels_in_pass)));
                      search_down_to(*finest, end, take);
                    });
}

void RoughPeaks::search_down_to(Term finest, Term end, const Take& take) const {
  std::vector<Cell> passed;
  for (const Term height : at_start_) passed.emplace_back(work_.flow, height);
  std::vector<Term> seen;
  const auto look = [&](const Bridge::View& view) {
    seen = heights_(view.t, view.y);
    take(view.is_exact, view.t, seen);
    std::vector<Term> first;
    for (const Cell& height : passed) first.push_back(*height);
    return view.width > finest && may_beat_records(first, seen, view.width);
  };
  const auto pass = [&](Term is_passed) {
    for (std::size_t i = 0; i < seen.size(); ++i) passed[i].set_if(is_passed, seen[i]);
    return work_.truth(false);
  };
  bridge_.search(end, {look, pass});
}

}  // namespace kernelc::solve
