#include "compiler/solve/delays/survey.hpp"

#include <cmath>

#include "compiler/lower/shadowing.hpp"

namespace kernelc::solve {
namespace {

constexpr double most_segments_in_step = 8;

/// Copies the equations for the sake of its tallies, which are the members of a `Reach`.
class Surveyor : public lower::Shadowing {
 public:
  Surveyor(Workspace& work, const lower::Routine& routine, const SegmentRing& ring, Term t, bool leaves_hints)
      : Shadowing(routine, work.build), work_(work), ring_(ring), t_(t), leaves_hints_(leaves_hints) {
    tallies = {t, -work.never(), work.lowering.past->newest_epoch(), work.never(),
               build.integer(Reach::no_order)};
  }

  [[nodiscard]] Reach reach() const {
    const auto at = [&](std::size_t which) { return work_.term(tallies[which]); };
    return {at(0), at(1), at(2), at(3), at(4)};
  }

 private:
  [[nodiscard]] std::size_t width(Value /*old*/) const override { return 0; }
  Values make_shadows(Value /*old*/, const ir::Node& /*node*/, Value /*copy*/) override { return {}; }
  Values widen(Value /*copy*/, Values shadows, std::size_t /*count*/) override { return shadows; }

  Value rewrite(Value old, const ir::Node& node) override {
    const Value copy = Shadowing::rewrite(old, node);
    if (node.op != Op::segment) return copy;
    if (leaves_hints_) ring_.set_hint(node.immediate, copy);
    const Term time = work_.held(work_.term(node[0])).with(Op::isolate);
    const Term epoch = work_.term(node[1]);
    const Reach so_far = reach();
    tallies = {lesser(time, so_far.earliest), greater(time, so_far.latest),
               lesser(epoch, so_far.oldest_epoch), lesser(room_at(time, work_.term(copy)), so_far.room),
               lesser(lesser(order_at(time, epoch), order_at(time, epoch + 1)), so_far.order)};
    return copy;
  }

  [[nodiscard]] Term room_at(Term time, Term segment) const {
    const Term further = segment + most_segments_in_step;
    const Term exists = segment >= 0 && further < ring_.count();
    return select(exists, work_.held(ring_.start_of(select(exists, further, segment))) - time, work_.never());
  }

  [[nodiscard]] Term order_at(Term time, Term epoch) const {
    const lower::Past& past = *work_.lowering.past;
    const Term exists = epoch > 0 && epoch <= past.newest_epoch();
    const Term own = select(exists, epoch, past.newest_epoch());
    const Term near = work_.slack(greater(abs(t_), abs(time))) * std::pow(t_.epsilon(), -0.25);
    const Term is_on_it = exists && abs(time - past.breakpoint(own)) <= near;
    // A delay of next to nothing is on the breakpoint too, but hands on one that is as good as smooth.
    constexpr std::int64_t smooth = Reach::no_order - 1;
    return select(is_on_it, select(t_ - time > near, ring_.order_of(own), smooth), Reach::no_order);
  }

  Workspace& work_;
  const SegmentRing& ring_;
  Term t_;
  bool leaves_hints_;
};

}  // namespace

Reach survey_delays(Workspace& work, const SegmentRing& ring, Term t, const Tensor& y, bool leaves_hints) {
  const std::vector<Tensor> point = {work.tensors.scalar(t), y};
  const lower::Routine equations(work.lowering, point, [&](const std::vector<Tensor>& given) {
    const Reading reading = work.ode.right_side(given[0].elements[0], given[1]);
    std::vector<Tensor> results = {reading.slope};
    for (const Values& values : {reading.conditions, reading.switches.values}) {
      for (const Value value : values) results.push_back(work.tensors.scalar(value));
    }
    return results;
  });
  Surveyor surveyor(work, equations, ring, work.held(t), leaves_hints);
  equations.call(surveyor, point);
  return surveyor.reach();
}

}  // namespace kernelc::solve
