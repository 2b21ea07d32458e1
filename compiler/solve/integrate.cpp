// The solver's one loop. The common iteration is a step and a cheap test; all else is in two rare branches.
// A part that a model has no use for answers with constants, so a smooth model is left with the step alone.

#include "compiler/solve/integrate.hpp"

#include "compiler/solve/control/guard.hpp"
#include "compiler/solve/control/retrace.hpp"
#include "compiler/solve/control/settling.hpp"
#include "compiler/solve/control/stiffness.hpp"
#include "compiler/solve/delays/overlap.hpp"
#include "compiler/solve/events/consistency.hpp"
#include "compiler/solve/events/events.hpp"
#include "compiler/solve/notes.hpp"
#include "compiler/solve/outputs/peaks.hpp"
#include "compiler/solve/outputs/saved_values.hpp"
#include "compiler/solve/outputs/slope_correction.hpp"
#include "compiler/solve/sensitivity/tangents.hpp"

namespace kernelc::solve {
namespace {

class Integrator {
 public:
  Integrator(Workspace& work, StepControl& control, History& history, lower::Interface& interface,
             const Tensor& y0)
      : work_(work),
        flow_(work.flow),
        control_(control),
        history_(history),
        has_events_(Events::exist_in(work.ode)),
        state_(work.carry(y0)),
        phase_(work),
        stepper_(make_stepper(work, control, y0, has_events_)),
        records_(work, interface),
        poise_(work, y0, [this](const Point& start) { saved_.revise_start(start); }),
        slopes_(work, poise_, control.first_slope),
        events_(work, control, state_, phase_, records_, poise_, slopes_, history, stepper_->diffusion()),
        saved_(work, interface),
        slope_correction_(work),
        peaks_(work, poise_, y0),
        guard_(work, control),
        overlap_(work, control, history),
        settling_(work, control, history, y0),
        retrace_(work, phase_, control.tolerances, reads_interpolants() && stepper_->checks_interpolants()),
        stiffness_(work, control),
        projection_(work, control.tolerances) {
    work.lowering.description.has_side_steps = !always_steps_on();
  }

  Outcome run() {
    start();
    const Cell goes_on(flow_, can_go_on() || events_.are_pending());
    flow_.steps(goes_on.slot(), [&] { iterate(goes_on); });
    return finish();
  }

 private:
  /// A step from where the sample stands, and all that its end says.
  struct Attempt {
    std::unique_ptr<Step> step;
    Point end;
    Term is_spoiled;  ///< by a fault, or a value that is not finite
    Events::Outlook events;
    Peaks::Outlook peaks;
    std::optional<WatchedSlopes::Course> slopes;
  };

  void start() {
    const Point point{work_.t0, state(), control_.first_slope};
    stepper_->start(point.slope);
    history_.restart(point);
    events_.start(point);
    flow_.branch(work_.is_sound(), [&] {
      flow_.branch(!(work_.truth(saves_after()) && events_.are_pending()), [&] { saved_.take_at(point); });
      flow_.branch(!events_.are_pending(), [&] { peaks_.start_from(point); });
    });
  }

  void iterate(const Cell& goes_on) {
    const Term t = *control_.t;
    const Attempt attempt = take_step();
    const Cell reaches_end(flow_, judge(attempt));
    const Term looks_inside = *reaches_end && needs_interpolant(attempt);
    if (attempt.slopes) slopes_.move_if(*reaches_end && !looks_inside, *attempt.slopes);
    flow_.branch(rarely(looks_inside), [&] { reaches_end.set(look_inside(attempt)); });
    move_if(*reaches_end, attempt);
    settling_.watch_if(*reaches_end, *attempt.step, t, attempt.end, expects_something());
    // Here and again in the last branch, so that the common iteration has nothing left to do after it.
    goes_on.set(can_go_on());
    const Term is_wanted = events_.are_pending() || stiffness_.is_due() || projection_.is_due();
    const auto unless_implied = [&](Term cause) {
      return cause == Value(is_wanted) ? work_.truth(true) : cause;
    };
    flow_.branch(rarely(is_wanted), [&] {
      flow_.branch(unless_implied(events_.are_pending()), [&] {
        note_point(work_, *control_.t, state());
        events_.rise_to_root([&](const Point& root) { peaks_.start_from(root); });
        work_.ode.slope_correction = slope_correction_.where_sample_stands(*control_.t);
        const auto [point, is_disturbed] = events_.resolve();
        stepper_->start(point.slope);
        stepper_->disturb_if(is_disturbed);
        history_.restart(point);
        control_.restart(point);
        peaks_.start_from(point);
        if (saves_after()) flow_.branch(work_.is_sound(), [&] { saved_.take_at(point); });
        work_.ode.slope_correction.reset();
      });
      flow_.branch(unless_implied(stiffness_.is_due()), [&] {
        events_.set_equations();
        stiffness_.run(state(), events_.has_stopped());
      });
      flow_.branch(unless_implied(projection_.is_due()), [&] {
        events_.set_equations();
        projection_.run(*control_.t, state_);
      });
      goes_on.set(can_go_on());
    });
  }

  Attempt take_step() {
    // Only a sound sample gets here. Saying so spares carrying these from one iteration to the next.
    flow_.take_fault();
    work_.failure.set(work_.code(Status::ok));
    if (!carries_phase()) phase_.set(Phase::stepping);
    events_.set_equations();
    const Term t = *control_.t;
    const Term t_next =
        retrace_.begin_piece(t, events_.limit(history_.limit(t, state(), control_.next_time())));
    history_.begin_step(t, t_next);
    note_step(work_, t, state(), t_next);
    std::unique_ptr<Step> step = stepper_->step(t, state(), t_next);
    work_.note(Note::solution, step->solution);

    const Tensor y = retrace_.state_at(t_next, step->solution);
    Reading reading = read_end(*step, t_next, y);
    const Point end{t_next, y, reading.slope};
    const std::optional<WatchedSlopes::Course> slopes = slopes_.look_ahead(*step, t, state(), end);
    if (slopes) {
      reading = work_.ode.read(t_next.with(Op::isolate), work_.isolated(y), slopes->last);
      flow_.inherit(reading.conditions_fault);
    }
    Term is_spoiled = work_.truth(false);
    if (has_events_ || retrace_.is_needed())
      is_spoiled = !work_.term(flow_.fault()).is(0) || !work_.poison(step->solution).is(0);
    const bool searches = events_.have_located_roots() || !peaks_.empty();
    const std::optional<Interpolant> sketch = searches ? step->sketch() : std::nullopt;
    const Events::Outlook events = events_.look_ahead(end, reading, sketch);
    const Peaks::Outlook peaks = peaks_.look_ahead(*step, t, state(), end, sketch);
    Attempt attempt{std::move(step), end, is_spoiled, events, peaks, slopes};
    if (!sketch) return attempt;
    const Term is_unresolved = !retrace_.is_resolved(*sketch);
    if (events_.have_located_roots())
      attempt.events.may_have_root = attempt.events.may_have_root || is_unresolved;
    if (!peaks_.empty()) attempt.peaks.may_have_maximum = attempt.peaks.may_have_maximum || is_unresolved;
    return attempt;
  }

  /// Empty where nothing needs it.
  Reading read_end(const Step& step, Term t, const Tensor& y) {
    if (!stepper_->carries_slope() && peaks_.empty()) return {};
    const Reading reading = step.end_reading && !retrace_.is_needed()
                                ? *step.end_reading
                                : work_.ode.read(t.with(Op::isolate), work_.isolated(y));
    if (has_events_) {
      flow_.inherit(reading.fault);
      flow_.inherit(reading.conditions_fault);
    }
    return reading;
  }

  /// Says whether the step stands.
  Term judge(const Attempt& attempt) {
    const Term t_next = attempt.end.t;
    const Term is_attempt = carries_phase() ? phase_.is(Phase::stepping) : work_.truth(true);
    const SlopeField watched = slopes_.outline(*attempt.step, *control_.t, t_next);
    const StepControl::Verdict verdict = overlap_.review(
        guard_.judge(*attempt.step, state(), t_next, events_.reaches_tstop(t_next), is_attempt, watched),
        *attempt.step, *control_.t, attempt.end, is_attempt);
    const Term is_blocked = is_attempt && events_.is_blocked(attempt.is_spoiled, attempt.end);
    const Term counts =
        is_attempt && !is_blocked && !waits(is_attempt && !is_blocked && verdict.is_accepted, attempt);
    const Term is_piece = retrace_.is_under_way();
    control_.record_if(counts, verdict);
    guard_.record_if(counts);
    note_verdict(work_, counts, is_blocked, verdict.is_accepted);

    stiffness_.count_attempt_if(counts);
    projection_.count_if(counts, verdict.is_accepted);
    phase_.set_if(is_blocked, Phase::blocked);
    // The step only just got past where the equations end. Attempts take over from here.
    control_.retreat_if(is_piece && attempt.is_spoiled, t_next);
    phase_.set_if(is_piece && attempt.is_spoiled, Phase::stepping);
    return (counts && verdict.is_accepted) || (is_piece && !attempt.is_spoiled);
  }

  /// A lane may wait for others to share the work of an event. Its attempt then changes nothing, so the next
  /// iteration makes it again, to the same bits.
  Term waits(Term has_passed, const Attempt& attempt) {
    if (!has_events_ && peaks_.empty()) return work_.truth(false);
    const Term is_eventful =
        attempt.events.may_have_root || attempt.events.ends_on_instant || attempt.peaks.may_have_maximum;
    return (has_passed && is_eventful && !control_.has_rescaled() && !overlap_.has_revised()).with(Op::waits);
  }

  [[nodiscard]] Term needs_interpolant(const Attempt& attempt) const {
    return work_.truth(history_.is_kept()) || attempt.events.may_have_root ||
           attempt.peaks.may_have_maximum || saved_.may_be_due(attempt.end.t) ||
           slope_correction_.is_due(attempt.end.t, attempt.events.ends_on_instant);
  }

  /// Takes in all that lies inside the step, up to the first root. Says whether the sample gets to its end.
  Term look_inside(const Attempt& attempt) {
    Interpolant path = attempt.step->interpolate(stepper_->carries_slope() ? std::optional(attempt.end.slope)
                                                                           : std::nullopt);
    path.y1 = attempt.end.y;
    const Cell reaches_end(flow_, work_.truth(false));
    flow_.branch(retrace_.accept_or_retrace(path), [&] {
      const std::optional<WatchedSlopes::Course> slopes =
          slopes_.look_along(*attempt.step, path, attempt.slopes);
      const WatchedSlopes::Along along(slopes_, slopes, slopes_.need_paths() ? &path : nullptr);
      const Events::Landing landing = events_.locate(path, attempt.events);
      if (retrace_.is_needed()) slopes_.keep_for_pieces(slopes);
      flow_.branch(!retrace_.retrace_to_root(path, landing.is_root, landing.t), [&] {
        history_.keep(path, landing.t, !retrace_.is_under_way());
        saved_.take_along(path, last_saved_time(landing, attempt));
        slope_correction_.measure(*attempt.step, path, landing.t);
        flow_.branch(attempt.peaks.may_have_maximum, [&] { peaks_.search(path, landing.t); });
        flow_.branch(landing.is_root, [&] { move_to_root(path, landing); });
        slopes_.move_to(path, landing.t, landing.is_root);
        reaches_end.set(!landing.is_root);
        events_.note_releases_if(*reaches_end, attempt.events);
      });
    });
    return *reaches_end;
  }

  /// Those of an instant may have to wait for its actions.
  [[nodiscard]] Term last_saved_time(const Events::Landing& landing, const Attempt& attempt) const {
    if (!saves_after()) return landing.t;
    return select(landing.is_root || attempt.events.ends_on_instant,
                  landing.t - work_.progress(work_.slack(landing.t) * 2.5), landing.t);
  }

  void move_to_root(const Interpolant& path, const Events::Landing& landing) {
    peaks_.take_root(path, landing.t, landing.lag);
    work_.assign(state_, path.state(landing.t, landing.lag));
    control_.stop_at_root(has_derivatives(work_) ? landing.t + landing.lag : landing.t, path.t1 - path.t0);
    phase_.set(Phase::at_instant);
  }

  void move_if(Term reaches_end, const Attempt& attempt) {
    work_.assign_if(reaches_end, state_, attempt.end.y);
    control_.t.set_if(reaches_end, attempt.end.t);
    control_.pass_grid_point_if(reaches_end, !always_steps_on());
    if (stepper_->carries_slope()) stepper_->advance_if(reaches_end, attempt.end.slope);
    peaks_.move_if(reaches_end, attempt.end.t, attempt.peaks);
    // In this order, since the events ask whether retracing goes on.
    retrace_.move_if(reaches_end, attempt.end.t);
    events_.move_if(reaches_end, attempt.events);
  }

  Outcome finish() {
    events_.finish();
    settling_.finish(events_.has_stopped());
    work_.ode.slope_correction = slope_correction_.where_sample_stands(*control_.t);
    Outcome outcome{state(), events_.has_stopped(), settling_.has_settled(), {}};
    records_.finish(outcome.observed);
    saved_.finish(outcome.observed);
    peaks_.finish(outcome.observed);
    if (!has_derivatives(work_) || has_events_) return outcome;

    // An empty span takes no step, but its end still moves with the inputs.
    const Term lag = select(work_.t0.is(work_.t1), drift(work_, work_.t1) - drift(work_, work_.t0), 0);
    control_.t.set(*control_.t + lag);
    outcome.y = drifted(work_, outcome.y, control_.first_slope, lag);
    return outcome;
  }

  [[nodiscard]] Term can_go_on() const {
    return work_.is_sound() && !events_.has_stopped() && !settling_.has_settled() &&
           !(*control_.t).is(work_.t1) && (control_.has_budget() || retrace_.is_under_way());
  }

  [[nodiscard]] Term expects_something() const {
    return events_.are_pending() || events_.are_ahead() || saved_.are_ahead();
  }

  [[nodiscard]] bool saves_after() const {
    const dsl::Model& model = work_.ode.model();
    return has_events_ && model.solve.saves_after_actions && !model.saved.empty();
  }

  [[nodiscard]] bool reads_interpolants() const {
    return history_.is_kept() || events_.have_roots() || !peaks_.empty() ||
           !work_.ode.model().saved.empty() || SlopeCorrection::is_needed(work_.ode);
  }

  /// Otherwise every iteration begins with an attempt.
  [[nodiscard]] bool carries_phase() const {
    return events_.may_be_pending_at_start() || retrace_.is_needed();
  }
  /// Whether every iteration is an attempt that, if it passes, is taken whole.
  [[nodiscard]] bool always_steps_on() const {
    return !has_events_ && peaks_.empty() && !retrace_.is_needed() && !history_.is_kept();
  }

  Tensor state() { return work_.tensors.freeze(state_); }

  Workspace& work_;
  lower::Flow& flow_;
  StepControl& control_;
  History& history_;
  bool has_events_;
  Place state_;
  PhaseCell phase_;
  std::unique_ptr<Stepper> stepper_;
  Records records_;
  Poise poise_;
  WatchedSlopes slopes_;
  Events events_;
  SavedValues saved_;
  SlopeCorrection slope_correction_;
  Peaks peaks_;
  Guard guard_;
  Overlap overlap_;
  Settling settling_;
  Retrace retrace_;
  StiffnessTest stiffness_;
  Projection projection_;
};

}  // namespace

Outcome integrate(Workspace& work, StepControl& control, History& history, lower::Interface& interface,
                  const Tensor& y0) {
  return Integrator(work, control, history, interface, y0).run();
}

}  // namespace kernelc::solve
