#include "compiler/solve/events/crossings.hpp"

namespace kernelc::solve {
namespace {

std::vector<Term> values_of(const EventValues& all) {
  std::vector<Term> values;
  for (const EventValue& one : all) values.push_back(one.value);
  return values;
}

}  // namespace

Crossings::Crossings(Workspace& work, Bridge& bridge, Functions functions, EventValues at_start,
                     Term is_pause)
    : work_(work),
      bridge_(bridge),
      functions_(std::move(functions)),
      at_start_(values_of(at_start)),
      variances_(bridge.variances([&](Term t, const Tensor& y) { return values_of(functions_(t, y)); })) {
  // In f32, a root may be found no closer than the leaf that it lies in.
  const double nearness = WienerCell::leaf * (work.t0.type() == ir::Type::f32 ? 16 : 1e-4);
  for (std::size_t i = 0; i < at_start_.size(); ++i)
    is_left_to_end_.push_back(is_pause && at_start_[i] * at_start_[i] < variances_[i] * nearness);
}

Term Crossings::may_cross(const std::vector<Term>& first, const EventValues& last, Term width) const {
  Term may = work_.truth(false);
  for (std::size_t i = 0; i < first.size(); ++i) {
    may = may ||
          (!is_left_to_end_[i] &&
           (last[i].is_crossed || Bridge::may_reach_zero(first[i], last[i].value, variances_[i], width)));
  }
  return may;
}

Term Crossings::may_cross(const EventValues& at_end) const {
  return may_cross(at_start_, at_end, bridge_.width());
}

Term Crossings::is_any_overdue(const EventValues& at_end) const {
  Term any = work_.truth(false);
  for (std::size_t i = 0; i < at_end.size(); ++i) any = any || (is_left_to_end_[i] && at_end[i].is_crossed);
  return any;
}

void Crossings::search(Term end, const std::function<std::pair<Term, Term>(const Interpolant&)>& land) const {
  std::vector<Cell> passed;
  for (const Term value : at_start_) passed.emplace_back(work_.flow, value);
  const Cell is_found(work_.flow, work_.truth(false));
  EventValues seen;
  const auto look = [&](const Bridge::View& view) {
    seen = functions_(view.t, view.y);
    std::vector<Term> first;
    for (const Cell& value : passed) first.push_back(*value);
    return may_cross(first, seen, view.width);
  };
  const auto pass = [&](Term is_passed) {
    Term has_crossed = work_.truth(false);
    for (std::size_t i = 0; i < seen.size(); ++i) {
      passed[i].set_if(is_passed, seen[i].value);
      has_crossed = has_crossed || (seen[i].is_crossed && !is_left_to_end_[i]);
    }
    is_found.set(is_passed && has_crossed);
    return *is_found;
  };
  bridge_.search(end, {look, pass}, [&](const Interpolant& leaf) {
    const Cell t(work_.flow, end);
    work_.flow.branch(*is_found, [&] {
      const auto [is_root, root] = land(leaf);
      is_found.set(is_root);
      t.set(root);
    });
    return std::pair(*is_found, *t);
  });
}

}  // namespace kernelc::solve
