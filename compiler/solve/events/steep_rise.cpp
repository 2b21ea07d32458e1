#include "compiler/solve/events/steep_rise.hpp"

#include <cmath>

#include "compiler/solve/sensitivity/tangents.hpp"

namespace kernelc::solve {
namespace {

/// Steps by the classical Runge-Kutta method, whose stages each need only the one before. So they can be a
/// loop around one copy of the equations. The slope at the end gives an estimate of the third order.
class SteepRise {
 public:
  SteepRise(Workspace& work, Tolerances& tolerances, Term t, const Tensor& start, Term room)
      : y(work.carry(start)),
        slope(work.carry(start)),
        elapsed(work.flow, t.like(0)),
        steps(work.flow, work.build.integer(0)),
        has_arrived(work.flow, work.truth(false)),
        work_(work),
        tolerances_(tolerances),
        t_(t),
        room_(room),
        size_(work.flow, work.held(work.smallest_step(t))),
        spoiled_steps_(work.flow, work.build.integer(0)),
        goes_on_(work.flow, work.truth(true)) {}

  void run() {
    // Enough to cross the whole range of the reals at the default tolerances.
    constexpr std::int64_t most_attempts = 200'000;
    work_.flow.repeat(
        work_.build.integer(0), work_.build.integer(most_attempts), false, [&](Value) { attempt(); },
        goes_on_.slot());
  }

  Place y;
  Place slope;
  Cell elapsed;
  Cell steps;
  Cell has_arrived;  ///< just past a root

 private:
  struct Trial {
    Tensor end;
    Tensor error;
    Term is_crossed;
    Term is_sound;  ///< otherwise `end` is the stage at which the equations had no value
  };

  Trial step(Term length) {
    lower::Tensors& tensors = work_.tensors;
    const Tensor start = tensors.freeze(y);
    const auto zeros = [&] {
      const Place place = tensors.allocate(start.type, start.shape);
      tensors.assign(place, [&](Value) -> Value { return length.like(0); });
      return place;
    };
    const Place end = zeros();
    const Place mean = zeros();
    const Place error = zeros();
    const Cell is_crossed(work_.flow, work_.truth(false));
    const Cell is_sound(work_.flow, work_.truth(true));
    const auto at = [&](const Place& place, Value i) { return work_.element(tensors.contents(place), i); };
    const auto take_stage = [&](Value number) {
      const Term stage = work_.term(number);
      const Term way = length * select(stage < 3, select(stage < 1, length.like(0), 0.5), 1);
      tensors.assign(end, [&](Value i) -> Value {
        const Term rate = select(stage < 4, select(stage > 0, at(slope, i), 0), at(mean, i));
        return fma(rate, work_.progress(way), work_.element(start, i));
      });
      const Term time = t_ + work_.progress(*elapsed + way);
      Reading reading = work_.ode.read(time, tensors.freeze(end));
      if (work_.ode.conditions_read_slopes())
        reading = work_.ode.read(time, tensors.freeze(end), reading.slope);
      const Term weight = select(stage.is(1) || stage.is(2), length.like(1.0 / 3), 1.0 / 6);
      tensors.for_each(start.size(), [&](Value i) {
        const Term newest = work_.element(reading.slope, i);
        tensors.write(error, i, fma(newest, -1, at(slope, i)) * (length * weight));
        tensors.write(mean, i, fma(newest, weight, at(mean, i)));
        tensors.write(slope, i, newest);
      });
      is_crossed.set(false);
      for (const Value crossed : reading.switches.are_crossed)
        is_crossed.set(*is_crossed || work_.term(crossed));
      is_sound.set(work_.term(reading.fault).is(0) && work_.poison(reading.slope).is(0));
    };
    work_.flow.repeat(work_.build.integer(0), work_.build.integer(5), false, take_stage, is_sound.slot());
    return {tensors.freeze(end), tensors.freeze(error), *is_crossed, *is_sound};
  }

  // A step passes a root only if it moves the state by far less than the tolerances, or by mere rounding.
  Term scaled_error(const Trial& trial) {
    const Tensor start = work_.tensors.freeze(y);
    const Tensor error = work_.tensors.generate(start.type, start.shape, [&](Value i) -> Value {
      const Term before = work_.element(start, i);
      const Term change = abs(work_.element(trial.end, i) - before) - work_.slack(before);
      return select(trial.is_crossed, select(change < 0, change.like(0), work_.held(change) * 1e6),
                    work_.element(trial.error, i));
    });
    const auto norm = [&](const std::vector<Tensor>& all, Tolerances::Direction direction) {
      Value size = Value::none;
      work_.flow.deferring_fault([&] {
        size = work_.ode.norm(all[0], all[1], all[2], tolerances_.for_norm(direction), work_.keys.rtol);
      });
      return work_.term(size);
    };
    return largest_with_derivatives(work_, {error, start, trial.end}, norm);
  }

  void attempt() {
    // Steps that close in on an overflow, or on the end of the equations' domain, get nowhere.
    constexpr double most_spoiled = 200;
    const Term is_last = *size_ >= room_ - *elapsed;
    const Term length = select(is_last, room_ - *elapsed, *size_);
    const Trial trial = step(length);
    const Term error = scaled_error(trial);
    const Term passes = error <= 1 && (trial.is_sound || trial.is_crossed);
    work_.assign_if(passes, y, trial.end);
    elapsed.set_if(passes, select(is_last, room_, *elapsed + length));
    steps.set_if(passes, *steps + 1);
    has_arrived.set(passes && trial.is_crossed);

    const Term factor = lesser(greater(error.like(0.8) / sqrt(sqrt(error)), 0.25), 2);
    size_.set(length * select(trial.is_sound && !trial.is_crossed, factor, 0.25));
    spoiled_steps_.set_if(!trial.is_sound && !trial.is_crossed, *spoiled_steps_ + 1);
    goes_on_.set(!*has_arrived && *elapsed < room_ && *size_ > 0 && *spoiled_steps_ < most_spoiled);
  }

  Workspace& work_;
  Tolerances& tolerances_;
  Term t_;
  Term room_;
  Cell size_;
  Cell spoiled_steps_;
  Cell goes_on_;
};

}  // namespace

void follow_steep_rise(Workspace& work, StepControl& control, const Place& state, Term tstop,
                       const std::function<void(const Point&)>& on_arrival) {
  const Term t = *control.t;
  // No value is saved on the way, so it must be brief. Steps are a small part of the time left to a blow-up.
  const Term moment =
      lesser(work.smallest_step(t) * std::pow(t.epsilon(), -0.25), abs(work.t1 - work.t0) / 1024);
  const Term to_tstop = work.held(abs(tstop - t));
  SteepRise rise(work, control.tolerances, t, work.tensors.freeze(state),
                 lesser(work.held(moment), to_tstop));
  rise.run();
  work.flow.branch(*rise.has_arrived || (*rise.elapsed).is(to_tstop), [&] {
    const Term arrival = t + work.progress(*rise.elapsed);
    control.t.set(select(*rise.elapsed < to_tstop, arrival, tstop));
    control.attempts.set(*control.attempts + *rise.steps);
    control.accepted.set(*control.accepted + *rise.steps);
    work.assign(state, work.tensors.freeze(rise.y));
    on_arrival({*control.t, work.tensors.freeze(rise.y), work.tensors.freeze(rise.slope)});
  });
}

}  // namespace kernelc::solve
