#include "compiler/replay/diagnosis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <ranges>

#include "compiler/replay/last_steps.hpp"

namespace kernelc::replay {
namespace {

std::string did_not_fail(const CauseWriter& writer, const Evidence& evidence, const std::string& ending) {
  std::string text = std::string(no_failure) + ending;
  if (evidence.spoiled_outputs.empty()) return text;
  const auto& [name, cause] = evidence.spoiled_outputs[0];
  return fmt::format("{}, so `{}` is not finite; but {}", writer.describe(*cause), name, text);
}

class ModelDiagnosis {
 public:
  ModelDiagnosis(const Sample& sample, const Evidence& evidence)
      : sample_(sample),
        map_(*sample.program.map),
        model_(*map_.model),
        evidence_(evidence),
        end_(evidence.at_end),
        quoter_(sample.program.compilation->sources()),
        writer_(sample.program, sample.launch),
        now_("at t = " + brief_time(end_(Note::time))) {}

  [[nodiscard]] std::string of(Status status) const {
    if (evidence_.fault) return with_time(*evidence_.fault);
    switch (status) {
      case Status::ok:
        return did_not_fail(
            writer_, evidence_,
            (is_endless() ? ": it had settled by t = " : ": it reached t = ") + brief_time(end_(Note::time)));
      case Status::stopped: return did_not_fail(writer_, evidence_, ": a `stop` ended it " + now_);
      case Status::invalid: return invalid();
      case Status::non_finite: return non_finite();
      case Status::step_too_small: return step_too_small();
      case Status::max_steps: return is_endless() ? never_settles() : max_steps();
      case Status::too_many_events: break;
    }
    return too_many_events();
  }

 private:
  struct Element {
    std::string name;
    dsl::Span declaration;
    dsl::Span equation;
  };
  /// A `when`, an `at` or a switch.
  struct Event {
    dsl::Span span;
    std::string name;
  };

  template <class... Arguments>
  [[nodiscard]] std::string say(dsl::Span span, fmt::format_string<Arguments...> format,
                                Arguments&&... arguments) const {
    return quoter_.place(span) + ": " + fmt::format(format, std::forward<Arguments>(arguments)...);
  }

  [[nodiscard]] dsl::Span span_of(const dsl::Expr* key) const {
    return key != nullptr && quoter_.is_users(key->span) ? key->span : model_.span;
  }

  [[nodiscard]] Element element(std::size_t position) const {
    auto state = model_.states.begin();
    auto within = static_cast<std::int64_t>(position);
    while (within >= state->value->type.size()) within -= state++->value->type.size();
    return {element_name(state->value->name, state->value->type.shape, within), state->value->span,
            state->equations.at(within)};
  }

  [[nodiscard]] std::string value_and_rate(const Notes& step, std::size_t position) const {
    return fmt::format("{0} = {1} and {0}' = {2}", element(position).name, brief(step(Note::state, position)),
                       brief(step(Note::slope, position)));
  }

  [[nodiscard]] std::string with_time(const Cause& cause) const {
    const std::string text = writer_.describe(cause);
    if (!cause.moment) return cause.kind == Cause::Kind::input ? text : text + ", " + now_;
    const std::string t = brief_time(cause.moment->t);
    const double end = cause.moment->next.value_or(cause.moment->t);
    const std::string next = brief_time(end);
    const bool is_instant = t == next || std::abs(end - cause.moment->t) < 1e-30;
    return text + (is_instant ? ", at t = " + t : fmt::format(", in the step from t = {} to {}", t, next));
  }

  [[nodiscard]] std::string describe(const Spoiled& spoiled) const {
    const CausePointer& cause = spoiled.entry.cause;
    if (cause && cause->kind != Cause::Kind::solver) return with_time(*cause);
    const Element state = element(spoiled.element);
    const std::string value = brief(spoiled.entry.value);
    if (spoiled.note == Note::state) {
      return say(state.declaration, "`{}` is {} {}, {}", state.name, value,
                 evidence_.last_firings.empty() ? "from the start" : "after an action", now_);
    }
    if (!cause) return say(state.equation, "`{}'` is not finite, {}", state.name, now_);
    const Notes& step = evidence_.steps.empty() ? end_ : evidence_.steps.back();
    const double largest = sample_.program.description.precision == Precision::f32
                               ? std::numeric_limits<float>::max()
                               : std::numeric_limits<double>::max();
    const double size =
        std::max(std::abs(step(Note::state, spoiled.element)), std::abs(step(Note::slope, spoiled.element)));
    return say(state.equation, "{} `{}` {}, with {}, {}",
               size > largest * 1e-6 ? "the state" : "the solver's step for", state.name,
               size > largest * 1e-6 ? "overflows" : "is not finite", value_and_rate(step, spoiled.element),
               now_);
  }

  [[nodiscard]] std::string invalid() const {
    struct Limit {
      Note note;
      const char* key;
      const dsl::Expr* written;
      bool applies;
      bool may_be_zero;
    };
    const dsl::SolveKeys& keys = model_.solve;
    const bool adapts = !end_.holds(Note::is_fixed);
    for (const Limit& limit :
         {Limit{Note::max_steps, "max_steps", keys.max_steps, true, true},
          Limit{Note::dt, "dt", keys.dt, !adapts, false}, Limit{Note::rtol, "rtol", keys.rtol, adapts, true},
          Limit{Note::atol, "atol", keys.atol, adapts, true},
          Limit{Note::dt0, "dt0", keys.dt0, adapts && end_.holds(Note::has_dt0), false},
          Limit{Note::dt_max, "dt_max", keys.dt_max, adapts, false}}) {
      const std::vector<Notes::Entry>& entries = end_.all(limit.note);
      const auto bad = std::ranges::find_if(entries, [&](const Notes::Entry& entry) {
        return limit.may_be_zero ? !(entry.value >= 0) : !(std::abs(entry.value) > 0);
      });
      if (!limit.applies || bad == entries.end()) continue;
      const dsl::Span span = span_of(limit.written);
      const Shape shape = entries.size() > 1 ? Shape{std::ssize(entries)} : Shape{};
      return say(span, "`{}` is {}, but must be {}{}", element_name(limit.key, shape, bad - entries.begin()),
                 brief(bad->value), limit.may_be_zero ? "0 or more" : "a number other than 0",
                 bad->cause && bad->cause->site != nullptr ? "; " + writer_.describe(*bad->cause, span) : "");
    }
    // A `fail` that its block cannot avoid is a constant, and leaves no trail.
    if (const auto fault = static_cast<std::int64_t>(end_(Note::fault_of_action)); fault != 0)
      return with_time({.kind = Cause::Kind::fault, .number = fault});
    if (end_.holds(Note::is_inconsistent)) return inconsistent();
    if (end_.holds(Note::slips_on_grid))
      return say(
          span_of(keys.dt),
          "a derivative changes how many steps the span has, and a path with noise has no slope; make `dt` a "
          "fixed share of the span, and do not give `dt`, `t0` or `t1` as an input");
    if (!end_.holds(Note::is_span_lost))
      return say(model_.span, "the sample is invalid {}, for a cause that a replay does not show", now_);
    const Precision precision = sample_.program.description.precision;
    const int digits = precision == Precision::f32 ? std::numeric_limits<float>::digits
                                                   : std::numeric_limits<double>::digits;
    const double furthest = std::max(std::abs(end_(Note::t0)), std::abs(end_(Note::t1)));
    return say(span_of(keys.t0 != nullptr ? keys.t0 : keys.t1),
               "rounding has changed the span, now from t0 = {} to t1 = {}, or the time of an event or a "
               "saved value: "
               "in {}, times this far from 0 are {} apart",
               brief_time(end_(Note::t0)), brief_time(end_(Note::t1)), name_of(precision),
               brief(std::ldexp(1, std::ilogb(furthest) + 1 - digits)));
  }

  /// The constraint that is furthest from being met, or else the first.
  [[nodiscard]] std::string inconsistent() const {
    std::size_t position = 0;
    std::size_t number = 0;
    std::pair<double, std::size_t> worst;
    for (const dsl::State& state : model_.states) {
      for (const bool is_algebraic : state.is_algebraic) {
        const double excess = end_(Note::residuals, position++);
        if (is_algebraic && !(excess <= worst.first)) worst = {excess, number};
        number += is_algebraic ? 1 : 0;
      }
    }
    return say(model_.constraints[worst.second],
               "no values that meet this constraint were found {}: it has no solution near the guess, or the "
               "constraints do not determine the states that have no equation, as when the index is above 1 "
               "or a large set lacks a pivot",
               now_);
  }

  [[nodiscard]] std::string non_finite() const {
    if (const std::optional<Spoiled> end =
            is_endless() ? find_spoiled(end_, {Note::t0}) : find_spoiled(end_, {Note::t0, Note::t1})) {
      if (end->entry.cause && end->entry.cause->site != nullptr) return writer_.describe(*end->entry.cause);
      const bool is_first = end->note == Note::t0;
      return say(span_of(is_first ? model_.solve.t0 : model_.solve.t1), "`{}` is {}, but must be finite",
                 is_first ? "t0" : "t1", brief(end->entry.value));
    }
    if (const std::optional<Spoiled> state = find_spoiled(end_, {Note::state})) return describe(*state);
    if (const std::optional<Spoiled> value = find_spoiled(end_)) {
      // A fixed step cannot tell a blow-up from its own instability.
      const bool has_overflowed = !evidence_.steps.empty() && end_.holds(Note::is_fixed) &&
                                  value->entry.cause && std::isinf(value->entry.cause->value);
      return describe(*value) +
             (has_overflowed ? fmt::format("; the step is fixed, at dt = {}", brief(end_(Note::dt))) : "");
    }
    return say(model_.span, "a value is not finite {}, on the way from t0 = {} to t1 = {}", now_,
               brief_time(end_(Note::t0)), brief_time(end_(Note::t1)));
  }

  [[nodiscard]] std::string step_too_small() const {
    if (evidence_.steps.empty()) return say(model_.span, "the steps became too small {}", now_);
    const Notes& last = evidence_.steps.back();
    const bool is_fixed = end_.holds(Note::is_fixed);
    if (length_of(last) == 0) {
      return say(span_of(is_fixed ? model_.solve.dt : model_.solve.dt_max),
                 "{} = {} is too small to change t = {} in {}", is_fixed ? "dt" : "dt_max",
                 brief(end_(is_fixed ? Note::dt : Note::dt_max)), brief_time(end_(Note::time)),
                 name_of(sample_.program.description.precision));
    }
    const std::optional<Spoiled> spoiled = find_spoiled(last);
    const std::optional<Singularity> singularity =
        find_singularity(evidence_.steps, sample_.program.description.precision);
    // An overflow may be the end of a blow-up, but a NaN from finite operands is a cause of its own.
    const Cause* cause = spoiled ? spoiled->entry.cause.get() : nullptr;
    if (singularity && !(cause != nullptr && cause->site != nullptr && std::isnan(cause->value))) {
      const Element state = element(singularity->element);
      return say(state.equation, "{}`{}` blows up, with {}, {}",
                 singularity->is_of_value ? "" : "the rate of ", state.name,
                 value_and_rate(last, singularity->element), now_);
    }
    if (spoiled) return describe(*spoiled);
    const std::string smallest =
        fmt::format("even a step of {}, the smallest that t allows", brief(length_of(last)));
    // It failed by a margin that the annotated form's rounding has undone.
    if (last.holds(Note::is_accepted))
      return say(model_.span, "{}, was only just rejected {}", smallest, now_);
    if (is_fixed || last(Note::error) <= 1) {
      const std::optional<std::size_t> fastest = find_racing_element(last);
      return say(fastest ? element(*fastest).equation : model_.span,
                 "{}, might pass over a pole or a jump in the equations or a condition, {}{}", smallest,
                 fastest ? "with " + value_and_rate(last, *fastest) + ", " : "", now_);
    }
    if (const std::optional<Spoiled> norm = find_spoiled(last, {Note::error});
        norm && norm->entry.cause && norm->entry.cause->site != nullptr)
      return with_time(*norm->entry.cause);
    if (last(Note::error_of_states) <= 1)
      return say(model_.span, "{}, has too large an error in the derivatives that `diff` asks for, {}",
                 smallest, now_);
    const ElementError worst = largest_error(last);
    const Element state = element(worst.element);
    return say(state.equation, "{}, has an error of {} in `{}`, whose tolerance is {}, with {}, {}", smallest,
               brief(worst.error), state.name, brief(worst.tolerance), value_and_rate(last, worst.element),
               now_);
  }

  [[nodiscard]] bool is_endless() const { return std::isinf(end_(Note::t1)); }

  [[nodiscard]] std::string never_settles() const {
    const dsl::Span span = span_of(model_.solve.t1);
    if (!model_.noises.empty() || evidence_.steps.empty()) {
      return say(span, "max_steps = {:.0f} ran out {} before any `stop`{}", end_(Note::max_steps), now_,
                 model_.noises.empty() ? "" : ", and a model with noise has no steady state");
    }
    const Swing swing = find_widest_swing(evidence_.steps);
    const Element state = element(swing.element);
    const std::string motion =
        swing.turns
            ? fmt::format("oscillates, lately between {} and {}", brief(swing.least), brief(swing.most))
            : fmt::format("still changes, with {}", value_and_rate(evidence_.steps.back(), swing.element));
    const bool has_run_out = end_(Note::attempts) >= end_(Note::max_steps);
    return say(state.equation, "the sample never settles to a steady state: `{}` {}, {}{}", state.name,
               motion, now_,
               has_run_out ? fmt::format(" and after max_steps = {:.0f}", end_(Note::max_steps)) : "");
  }

  [[nodiscard]] std::string max_steps() const {
    if (end_(Note::attempts) < end_(Note::max_steps)) {
      return say(model_.span,
                 "the search within one step for a peak, a root or a saved value does not end, {}", now_);
    }
    std::vector<const Notes*> attempts;
    double accepted = 0;
    for (const Notes& step : evidence_.steps) {
      if (!is_attempt(step)) continue;
      attempts.push_back(&step);
      accepted += step(Note::is_accepted);
    }
    const std::string spent = fmt::format("max_steps = {:.0f} ran out {}, short of t1 = {}",
                                          end_(Note::max_steps), now_, brief_time(end_(Note::t1)));
    if (attempts.empty()) return say(span_of(model_.solve.max_steps), "{}", spent);
    // An event may have cut a step short.
    const double way = std::abs(end_(Note::time) - (*attempts.front())(Note::time));
    const double length = way > 0 && accepted > 0 ? way / accepted : length_of(*attempts.back());
    const auto [span, limit] = limit_on(attempts);
    return say(span, "{}, with steps of about {:.2g}{}{}", spent, length, limit,
               evidence_.looks_stiff ? "; the equations look stiff, which `method = rodas4` is for" : "");
  }

  /// What kept these attempts short, and where that is.
  [[nodiscard]] std::pair<dsl::Span, std::string> limit_on(const std::vector<const Notes*>& attempts) const {
    const auto is_common = [&](const std::function<bool(const Notes&)>& holds, std::int64_t one_in) {
      return std::ranges::count_if(attempts, [&](const Notes* step) { return holds(*step); }) * one_in >=
             std::ssize(attempts);
    };
    if (const auto [event, count] = most_frequent_event(); count > 1 && count * 4 >= std::ssize(attempts)) {
      return {event.span, fmt::format("; {} ended {} of the last {}", event.name,
                                      std::min(count, std::ssize(attempts)), attempts.size())};
    }
    if (end_.holds(Note::is_fixed)) return {span_of(model_.solve.dt), ", which `dt` fixes"};
    if (is_common([&](const Notes& step) { return length_of(step) > 0.99 * std::abs(end_(Note::dt_max)); },
                  2))
      return {span_of(model_.solve.dt_max), ", held down by `dt_max`"};
    if (is_common([](const Notes& step) { return find_spoiled(step).has_value(); }, 6)) {
      for (const Notes* step : attempts | std::views::reverse) {
        const std::optional<Spoiled> spoiled = find_spoiled(*step);
        const Cause* cause = spoiled ? spoiled->entry.cause.get() : nullptr;
        if (cause != nullptr && cause->site != nullptr)
          return {cause->site->span, "; in longer ones, " + writer_.describe(*cause, cause->site->span)};
      }
    }
    if (is_common([](const Notes& step) { return !step.holds(Note::is_accepted) && step(Note::error) <= 1; },
                  6))
      return {model_.span, "; longer ones might pass over a pulse, a pole or a root"};
    if (!is_common([](const Notes& step) { return step(Note::error) > 0.01; }, 4))
      return {span_of(model_.solve.max_steps), ", whose errors were far within the tolerance"};
    if (is_common([](const Notes& step) { return step(Note::error) > 2 * step(Note::error_of_states); }, 2))
      return {model_.span, ", held down by the error in the derivatives that `diff` asks for"};
    Evidence::Counts leads;
    for (const Notes* step : attempts) ++leads[largest_error(*step).element];
    const std::size_t leader =
        std::ranges::max_element(leads, {}, &Evidence::Counts::value_type::second)->first;
    const Element state = element(leader);
    return {state.equation, fmt::format(", held down by the error in `{}`, with {} before the last",
                                        state.name, value_and_rate(*attempts.back(), leader))};
  }

  [[nodiscard]] Event action(std::size_t which) const {
    const dsl::Action& action = model_.actions[which];
    const dsl::Span span = action.span;
    return {span, fmt::format("`{} {}`", action.condition != nullptr ? "when" : "at", quoter_.text(span))};
  }

  /// The `when` that it is part of, or else the switch itself.
  [[nodiscard]] Event switch_event(std::size_t which) const {
    const std::optional<dsl::Span> span = map_.switches[which].span;
    if (!span) return {model_.span, "a switch in a loop"};
    for (std::size_t i = 0; i < model_.actions.size(); ++i) {
      const Event event = action(i);
      if (event.span.file == span->file && event.span.begin <= span->begin && span->end <= event.span.end)
        return event;
    }
    return {*span, fmt::format("the switch `{}`", quoter_.text(*span))};
  }

  [[nodiscard]] std::pair<Event, std::int64_t> most_frequent_event() const {
    std::pair<Event, std::int64_t> most;
    for (const auto& [which, count] : evidence_.firings) {
      if (count > most.second) most = {action(which), count};
    }
    for (const auto& [which, count] : evidence_.flips) {
      if (count > most.second) most = {switch_event(which), count};
    }
    return most;
  }

  [[nodiscard]] std::string too_many_events() const {
    // In a cycle, each fires hundreds of times at one instant.
    constexpr std::int64_t fewest_firings = 20;
    if (end_.holds(Note::piles_up)) return pile_up();
    std::optional<dsl::Span> first;
    std::vector<std::string> names;
    for (const auto& [which, count] : evidence_.last_firings) {
      if (count < fewest_firings) continue;
      const Event event = action(which);
      names.push_back(first ? fmt::format("{} on {}", event.name, quoter_.place(event.span, *first))
                            : event.name);
      if (!first) first = event.span;
    }
    if (!first) return say(model_.span, "events come without end {}", now_);
    return say(*first, "{} {} off without end, {}", listed(names),
               names.size() > 1 ? "set one another" : "sets itself", now_);
  }

  [[nodiscard]] std::string pile_up() const {
    for (const Note note : {Note::is_smothered, Note::is_crossed}) {
      for (std::size_t i = 0; i < map_.switch_of_event_function.size(); ++i) {
        if (!end_.holds(note, i)) continue;
        const Event event = switch_event(map_.switch_of_event_function[i]);
        return say(event.span, "the events of {} pile up {}: {}", event.name, now_,
                   note == Note::is_smothered ? "the action no longer sends the solution back from the root"
                                              : "they come ever closer together");
      }
    }
    return say(model_.span, "the sample slides on and off a switch without end, {}", now_);
  }

  const Sample& sample_;
  const lower::SourceMap& map_;
  const dsl::Model& model_;
  const Evidence& evidence_;
  const Notes& end_;
  Quoter quoter_;
  CauseWriter writer_;
  std::string now_;
};

}  // namespace

std::string diagnose(const Sample& sample, const Evidence& evidence, Status status) {
  const lower::SourceMap& map = *sample.program.map;
  if (map.model != nullptr) return ModelDiagnosis(sample, evidence).of(status);
  const CauseWriter writer(sample.program, sample.launch);
  if (!is_failure(status)) return did_not_fail(writer, evidence, "");
  if (evidence.fault) return writer.describe(*evidence.fault);
  return fmt::format("{}: the sample failed, for a cause that a replay does not show",
                     Quoter(sample.program.compilation->sources()).place(map.unit->span));
}

}  // namespace kernelc::replay
