#include "compiler/solve/delays/history.hpp"

#include <bit>

#include "compiler/solve/steppers/stepper.hpp"

namespace kernelc::solve {
namespace {

using Mark = lower::Past::Mark;

/// The coefficient of each power of theta, from 1 up. An `Interpolant` has those of a nested form instead,
/// whose factors are theta and 1 - theta in turn.
std::vector<Tensor> powers_of(const Interpolant& path) {
  Workspace& work = path.work;
  std::vector<std::vector<double>> factors = {{1}};
  while (factors.size() < path.coefficients.size()) {
    std::vector<double> next = factors.back();
    next.insert(next.begin(), 0);
    for (std::size_t k = 0; factors.size() % 2 == 1 && k < next.size(); ++k)
      next[k] = (k + 1 < next.size() ? next[k + 1] : 0) - next[k];
    factors.push_back(std::move(next));
  }
  std::vector<Tensor> powers;
  for (std::size_t power = 0; power < factors.size(); ++power) {
    powers.push_back(work.tensors.generate(path.y0.type, path.y0.shape, [&](Value i) -> Value {
      Term sum = work.element(path.coefficients[power], i) * factors[power][power];
      for (std::size_t k = power + 1; k < factors.size(); ++k) {
        if (factors[k][power] != 0) sum = fma(work.element(path.coefficients[k], i), factors[k][power], sum);
      }
      return sum * (path.t1 - path.t0);
    }));
  }
  return powers;
}

}  // namespace

void History::plan(lower::Lowering& lowering, const dsl::Model& model, int tier) {
  // A step of the longest history costs no more than one of the shortest, but each sample pays to start it.
  constexpr std::int64_t least_steps = 256;
  constexpr int doublings_in_tier = 5;
  constexpr std::int64_t most_reals = std::int64_t{1} << 21;
  if (!model.has_delays) return;
  const std::int64_t steps = least_steps << (doublings_in_tier * tier);
  const std::int64_t width =
      SegmentRing::reals_for_each(lower::Past::channels_of(model), interpolant_degree(model));
  const auto most = static_cast<std::int64_t>(
      std::bit_floor(static_cast<std::uint64_t>(std::max(most_reals / width, least_steps))));
  lowering.past.emplace(lowering.build, lowering.real, model, std::min(steps, most));
  lowering.description.may_outgrow_history = steps < most;
}

History::History(Workspace& work) : work_(work) {
  if (!work.lowering.past) return;
  const dsl::Model& model = work.ode.model();
  ring_.emplace(work.build, past(), work.lowering.real, interpolant_degree(model));
  work.flow.raise(work.t1 < work.t0, Status::invalid,
                  {model.span, "a model with delays cannot run backwards"});
  work.fail_on(work.flow.take_fault());
  ring_->clear();
  ring_->set_front(work.t0);
  ring_->set_epoch(number(1), number(0), number(0));
  for (const std::int64_t epoch : {0, 1}) past().begin_epoch(number(epoch), work.t0);
  past().set(Mark::t0, work.t0);
  past().set(Mark::oldest, -work.never());
  past().set(Mark::brief, work.t0.like(0));
}

Tensor History::start(const Tensor& guess, const std::function<Tensor()>& make_consistent) {
  if (!is_kept()) return make_consistent();
  const auto start_from = [&](const Tensor& y0, double is_guess) {
    past().set(Mark::is_guess, work_.t0.like(is_guess));
    for (const std::int64_t segment : {SegmentRing::before_start, lower::Past::forecast})
      write(number(segment), work_.held(work_.t0), work_.t0.like(0), {y0});
  };
  if (work_.ode.constraints() != nullptr) start_from(guess, 1);
  Tensor y0 = make_consistent();
  start_from(y0, 0);
  return y0;
}

void History::write(Term segment, Term start, Term per_length, const std::vector<Tensor>& terms) {
  const dsl::Model& model = work_.ode.model();
  const Term zero = start.like(0);
  ring_->set_span(segment, start, per_length);
  const auto write_channel = [&](Term channel, const std::vector<Term>& lowest) {
    for (std::int64_t power = 0; power <= ring_->degree(); ++power)
      ring_->set_coefficient(segment, channel, power, power < std::ssize(lowest) ? lowest[power] : zero);
  };
  const auto for_each_remembered = [&](const dsl::Variable& variable,
                                       const std::function<void(Term, Term)>& action) {
    if (std::ranges::count(model.remembered, &variable) == 0) return;
    work_.tensors.for_each(variable.type.size(),
                           [&](Value i) { action(work_.term(i), number(past().first_channel(variable))); });
  };
  double offset = 0;
  for (const dsl::State& state : model.states) {
    for_each_remembered(*state.value, [&](Term i, Term first) {
      std::vector<Term> lowest;
      for (const Tensor& term : terms) lowest.push_back(work_.element(term, i + offset).with(Op::isolate));
      write_channel(first + i, lowest);
    });
    offset += static_cast<double>(state.value->type.size());
  }
  for (std::size_t var = 0; var < model.vars.size(); ++var) {
    for_each_remembered(*model.vars[var], [&](Term i, Term first) {
      const Values parts = work_.build.parts(Values{work_.element(work_.ode.vars[var], i)});
      for (std::int64_t k = 0; k < std::ssize(parts); ++k) {
        const Term part = work_.term(parts[k]);
        write_channel(
            first + i * number(std::ssize(parts)) + number(k),
            {part.type() == ir::Type::boolean ? select(part, zero.like(1), 0) : part.to(zero.type())});
      }
    });
  }
}

void History::write(Term segment, const Interpolant& path) {
  std::vector<Tensor> terms = powers_of(path);
  terms.insert(terms.begin(), path.y0);
  write(segment, path.t0, path.t0.like(1) / (path.t1 - path.t0), terms);
}

void History::forecast(const Interpolant& path) { write(number(lower::Past::forecast), path); }

void History::straighten_forecast() {
  work_.tensors.for_each(past().channels(), [&](Value channel) {
    for (std::int64_t power = 2; power <= ring_->degree(); ++power)
      ring_->set_coefficient(number(lower::Past::forecast), work_.term(channel), power, work_.t0.like(0));
  });
}

Term History::limit(Term t, const Tensor& y, Term t_next) {
  if (!is_kept()) return t_next;
  reach_ = survey_delays(work_, *ring_, t, y, true);
  const Term furthest = work_.held(t + greater(reach_->room, work_.smallest_step(t)));
  return select(!work_.term(work_.keys.is_fixed) && furthest < t_next, furthest, t_next);
}

void History::begin_step(Term t, Term t_next) {
  if (!is_kept()) return;
  // Stratonovich's calculus sets a delay of any length apart from none.
  if (work_.ode.model().solve.calculus == dsl::Calculus::ito)
    past().set(Mark::brief, work_.held(t_next - t) * 0.5);
  // Far outside its own step, a polynomial is worse than a straight line.
  const Term ahead = number(lower::Past::forecast);
  work_.flow.branch(rarely((t_next - ring_->start_of(ahead)) * ring_->per_length_of(ahead) > 5),
                    [&] { straighten_forecast(); });
}

Term History::overlaps(Term t, const Point& end) {
  if (!is_kept()) return work_.truth(false);
  const Term latest =
      greater(survey_delays(work_, *ring_, end.t, end.y).latest, reach_->latest + (end.t - t));
  return latest > t + work_.slack(end.t) * 4;
}

void History::keep(const Interpolant& path, Term end, Term is_whole_step) {
  if (!is_kept()) return;
  const Term count = ring_->count();
  write(count, path);
  ring_->set_count(count + 1);
  ring_->set_front(work_.held(end));
  const Term oldest = count + 1 - number(past().capacity());
  past().set(Mark::oldest,
             select(oldest > 0, work_.held(ring_->start_of(greater(oldest, 0))), -work_.never()));
  work_.flow.branch(is_whole_step, [&] { forecast(path); });
}

void History::begin_instant(Term t, const Tensor& y) {
  if (!is_kept()) return;
  arrival_ = {survey_delays(work_, *ring_, t, y),
              work_.tensors.generate(y.type, y.shape, work_.tensors.elements(y))};
  past().set(Mark::brief, t.like(0));
}

void History::end_instant(Term t, const Tensor& y, Term has_intervened, Term has_flipped) {
  // Several delays multiply the breakpoints. Past this many, error control is left to find all but the jumps.
  constexpr double most_in_reach = 64;
  if (!is_kept()) return;
  const Reach& reach = arrival_->first;
  const Term has_jumped = has_intervened || work_.any_element([&](Value i) {
    return work_.element(y, i).with(Op::not_equal, work_.element(arrival_->second, i));
  });
  const auto highest = static_cast<double>(work_.ode.method().solution.order);
  const Term order = select(has_jumped, number(0), select(reach.is_on_breakpoint(), reach.order + 1, 1));
  const Term newest = past().newest_epoch();
  const Term has_room = newest - reach.oldest_epoch < most_in_reach;
  work_.flow.branch(has_jumped || (has_flipped && order <= highest && has_room), [&] {
    const Term is_empty = ring_->first_segment_of(newest).is(ring_->count());
    const Term epoch = select(is_empty, newest, newest + 1);
    ring_->set_epoch(epoch, ring_->count(), select(is_empty, lesser(ring_->order_of(newest), order), order));
    past().begin_epoch(epoch, t);
  });
}

void History::restart(const Point& point) {
  if (!is_kept()) return;
  const Tensor slope = work_.tensors.generate(point.y.type, point.y.shape, [&](Value i) -> Value {
    const Term rate = work_.element(point.slope, i);
    return select(is_finite(rate), rate, 0);
  });
  write(number(lower::Past::forecast), point.t, point.t.like(1), {point.y, slope});
}

void History::tied_to_present(const std::function<void()>& action) {
  if (is_kept()) past().set(Mark::brief, work_.never());
  action();
  if (is_kept()) past().set(Mark::brief, work_.t0.like(0));
}

SampleProgram History::finish(dsl::Diagnostics& diagnostics) {
  if (!is_kept()) return work_.lowering.finish(diagnostics);
  const Values kept = ring_->keep_alive();
  SampleProgram program = work_.lowering.finish(diagnostics);
  program.function = ring_->expand(std::move(program.function), kept);
  return program;
}

}  // namespace kernelc::solve
