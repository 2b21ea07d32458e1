#include "compiler/fit/fit_program.hpp"

#include <algorithm>

#include "compiler/fit/best_fit.hpp"
#include "compiler/fit/model_calls.hpp"
#include "compiler/fit/starts.hpp"
#include "compiler/lower/interface.hpp"
#include "compiler/passes/passes.hpp"
#include "dsl/words.hpp"

namespace kernelc::fit {
namespace {

constexpr double no_number = std::numeric_limits<double>::quiet_NaN();
// The code for a step grows as the cube of this.
constexpr std::int64_t most_unrolled = 5;

class FitLowering {
 public:
  FitLowering(const SampleProgram& model, const dsl::Unit& unit, const PassObserver& observe)
      : fit_(*unit.fit),
        unknowns_(std::ssize(fit_.unknowns)),
        own_(static_cast<std::int64_t>(fit_.own)),
        lowering_(unit, model.description.precision),
        build_(lowering_.build),
        flow_(build_, lowering_.sites),
        tensors_(flow_, lowering_.spills),
        interface_(unit, lowering_, flow_),
        algebra_(flow_, unknowns_ <= most_unrolled),
        model_(model, unit, build_, observe) {
    lowering_.description = model.description;
    lowering_.description.results.clear();
    lowering_.description.has_side_steps = false;
  }

  SampleProgram run() {
    const Bounds bounds{read_bounds(fit_names::lower, -infinity), read_bounds(fit_names::upper, infinity)};
    const Term tolerance =
        read_key(fit_names::tolerance, algebra_.term(build_.real(lowering_.real, default_fit_tolerance)));
    const Term max_iterations = read_key(fit_names::max_iterations, algebra_.integer(default_fit_iterations));
    Starts starts(algebra_, model_, fit_, bounds);
    if (own_ < unknowns_) set_shared(starts, bounds);
    const Term start_count =
        fit_.has_several_starts ? read_key(fit_names::starts, algebra_.integer(1)) : algebra_.integer(1);

    Search search(algebra_,
                  {bounds, tolerance.to(ir::Type::f64), max_iterations, Numerics(lowering_.description)},
                  own_part(starts.given()), unknowns_);
    std::optional<BestFit> best;
    if (fit_.has_several_starts) best.emplace(algebra_, search);
    const Cell start = algebra_.cell(algebra_.integer(0));
    const Cell rerun = algebra_.cell(code(Status::ok));
    const Cell goes_on = algebra_.cell(!starts.is_outside());
    flow_.steps(goes_on.slot(), [&] {
      set_own(search.trial());
      const Term status = model_.run_trial();
      rerun.set(select(status >= turned_stiff && !search.is_probing(), status, 0));
      search.advance(model_.digest(), is_success(status));
      flow_.branch(best ? rarely(search.has_ended()) : algebra_.truth(false), [&] {
        best->consider(search);
        start.set(*start + 1);
        flow_.branch(*start < start_count, [&] { search.restart(own_part(starts.point(*start))); });
      });
      goes_on.set(!search.has_ended() && (*rerun).is(0));
    });

    const Estimate& found = best ? best->estimate() : search.estimate();
    flow_.branch(!starts.is_outside(), [&] { set_own(found.point); });
    const Term converged = best ? best->has_converged() : search.has_converged();
    const Term status = write_results(found, bounds, converged, greater(search.iterations(), 0));
    const Term own = select(starts.is_outside(), code(Status::invalid), status);
    interface_.write_status(select((*rerun).is(0), own, *rerun));
    return {std::move(lowering_.description), passes::prune(build_.finish())};
  }

 private:
  [[nodiscard]] Term code(Status status) const { return algebra_.integer(static_cast<std::int64_t>(status)); }
  [[nodiscard]] Term is_success(Term status) const { return status < code(Status::max_steps); }

  lower::Tensor read_input(const std::string& name, const Shape& shape, Term fallback) {
    return interface_.read({.name = name, .kind = InputInfo::Kind::solve_key, .shape = shape},
                           fallback.type(),
                           [&]() -> lower::Elements { return [=](Value) -> Value { return fallback; }; });
  }

  Term read_key(const std::string& name, Term fallback) {
    return algebra_.term(tensors_.read(read_input(name, {}, fallback)));
  }

  Vector read_bounds(const std::function<std::string(const std::string&)>& name_of, double none) {
    std::map<const dsl::Variable*, lower::Tensor> wholes;
    for (const dsl::Variable* input : model_.fitted_inputs())
      wholes[input] = read_input(name_of(std::string(dsl::input_name(input->name))), input->type.shape,
                                 algebra_.term(build_.real(lowering_.real, none)));
    const Vector bounds(algebra_, unknowns_);
    for (std::int64_t i = 0; i < unknowns_; ++i) {
      const auto& [input, position] = fit_.unknowns[i];
      bounds.set(algebra_.integer(i),
                 algebra_.term(tensors_.read(wholes.at(input), build_.integer(position))).to(ir::Type::f64));
    }
    return bounds;
  }

  Vector own_part(const Vector& all) { return {algebra_, own_, all.elements()}; }

  void set_own(const Vector& values) {
    for (std::int64_t i = 0; i < own_; ++i) model_.set(fit_.unknowns[i], values[algebra_.integer(i)]);
  }

  /// A start that is outside its bounds stays, to be seen in the results.
  void set_shared(Starts& starts, const Bounds& bounds) {
    const std::int64_t count = unknowns_ - own_;
    const Vector start = starts.point(read_key(fit_names::first_start, algebra_.integer(0)));
    interface_.declare(fit_names::range, ir::Type::f64, {3, count}, ResultInfo::Kind::other_param);
    const lower::Tensor common = read_input(fit_names::common, {count}, algebra_.real(no_number));
    for (std::int64_t i = 0; i < count; ++i) {
      const Term index = algebra_.integer(own_ + i);
      std::int64_t position = i - count;
      for (const Vector* row : {&start, &bounds.lower, &bounds.upper})
        interface_.write_element(fit_names::range, build_.integer(position += count), (*row)[index]);
      const Term given = algebra_.term(tensors_.read(common, build_.integer(i)));
      model_.set(fit_.unknowns[own_ + i],
                 select(given.is(given) && !starts.is_outside(), given, start[index]));
    }
  }

  /// Gives the model's status.
  Term write_results(const Estimate& found, const Bounds& bounds, Term converged, Term iterations) {
    Algebra::Formula total;
    if (own_ < unknowns_) {
      const DigestLayout layout{unknowns_ - own_};
      const lower::Tensor given = read_input(fit_names::total, {layout.size()}, algebra_.real(no_number));
      total = [this, given](Term position) { return algebra_.term(tensors_.read(given, position)); };
      write_share(found, bounds, converged);
      converged = converged && total(algebra_.integer(layout.unconverged())).is(0);
      iterations = iterations + greater(total(algebra_.integer(layout.iterations())), 0).to(ir::Type::i64);
    }
    write_fitted(standard_errors(algebra_, found, total));
    interface_.declare(fit_names::cost, lowering_.real, {});
    interface_.write(fit_names::iterations, tensors_.scalar(iterations));
    interface_.declare(fit_names::converged, ir::Type::boolean, {});
    const Term has_run = *found.observations > 0;
    const auto [status, cost] = model_.run_for_results(lowering_.description.results, has_run,
                                                       select(has_run, *found.cost, no_number));
    interface_.write(fit_names::cost,
                     tensors_.scalar(select(is_success(status), cost, no_number).to(lowering_.real)));
    interface_.write(fit_names::converged, tensors_.scalar(converged && is_success(status)));
    return status;
  }

  /// An element that is not fitted has no error.
  void write_fitted(const Vector& errors) {
    for (const dsl::Variable* input : model_.fitted_inputs()) {
      const Shape& shape = input->type.shape;
      InputInfo& info = lowering_.description.inputs[model_.position_of(*input)];
      info.start_of_fit = is_drawn(*input) ? InputInfo::Start::drawn : InputInfo::Start::given;
      const std::string name = fitted_name(info);
      interface_.write(name, lowering_.real, shape,
                       [&](Value position) -> Value { return model_.get(*input, position); });
      const lower::Place whole = tensors_.allocate(lowering_.real, shape);
      tensors_.assign(whole, [&](Value) { return build_.real(lowering_.real, 0); });
      for (std::int64_t i = 0; i < unknowns_; ++i) {
        if (fit_.unknowns[i].variable == input)
          tensors_.write(whole, build_.integer(fit_.unknowns[i].position),
                         errors[algebra_.integer(i)].to(lowering_.real));
      }
      interface_.write(fit_names::standard_error(name), tensors_.freeze(whole));
    }
  }

  /// With its own unknowns at their optimum, what is left of a sample's triangle is about the shared ones
  /// alone (variable projection: Golub and Pereyra, SIAM J. Numer. Anal. 10, 1973).
  void write_share(const Estimate& found, const Bounds& bounds, Term converged) {
    const DigestLayout layout{unknowns_ - own_};
    interface_.declare(fit_names::share, ir::Type::f64, {2, layout.size()}, ResultInfo::Kind::other_param);
    const auto all = [&](double value) {
      return Vector(algebra_, own_, [&](Term) { return algebra_.real(value); });
    };
    write_projection(0, found, bounds, converged);
    write_projection(layout.size(), found, {all(-infinity), all(infinity)}, converged);
  }

  void write_projection(std::int64_t start, const Estimate& found, const Bounds& bounds, Term converged) {
    const DigestLayout layout{unknowns_ - own_};
    const auto put_at = [&](std::int64_t field, Term offset, Term value) {
      interface_.write_element(fit_names::share, algebra_.integer(start + field) + offset, value);
    };
    const auto put = [&](std::int64_t field, Term value) { put_at(field, algebra_.integer(0), value); };
    const auto count = [&](Term holds) { return select(holds, algebra_.real(1), 0); };
    const FreeProblem rest(algebra_, found, bounds);
    const Term first = algebra_.integer(own_);
    algebra_.each(layout.unknowns, [&](Term row) {
      put_at(layout.square(0), row, found.squares[first + row]);
      algebra_.each(layout.unknowns + 1, [&](Term column) {
        put_at(0, row * algebra_.integer(layout.entry(1, 0)) + column,
               rest.triangle.at(first + row, first + column));
      });
    });
    put(layout.cost(), *found.cost);
    put(layout.observations(), *found.observations);
    put(layout.projected(), algebra_.real(static_cast<double>(own_)) - *rest.dependent);
    put(layout.data(), *found.data);
    put(layout.terms(), *found.terms);
    put(layout.tolerances(), *found.rtol * *found.observations);
    put(layout.saturated(), count(*found.is_saturated));
    put(layout.unconverged(), count(!converged && *found.observations > 0));
    put(layout.iterations(), algebra_.real(0));
  }

  const dsl::Fit& fit_;
  std::int64_t unknowns_;
  std::int64_t own_;
  lower::Lowering lowering_;
  ir::Builder& build_;
  lower::Flow flow_;
  lower::Tensors tensors_;
  lower::Interface interface_;
  Algebra algebra_;
  ModelCalls model_;
};

}  // namespace

SampleProgram fit_program(const SampleProgram& model, const dsl::Unit& unit, const PassObserver& observe) {
  return FitLowering(model, unit, observe).run();
}

}  // namespace kernelc::fit
