#include "compiler/fit/model_calls.hpp"

#include <algorithm>
#include <cmath>

#include "compiler/fit/estimate.hpp"
#include "compiler/fit/residuals.hpp"
#include "dsl/words.hpp"
#include "module/variant.hpp"

namespace kernelc::fit {
namespace {

/// Drops results before the derivatives are resolved, so that none is worked out in vain.
class Trimmer : public ir::Rewriter {
 public:
  /// Directions below `first_direction` are dropped too, and a solver then need not control their error.
  Trimmer(const ir::Function& function, std::function<bool(std::int64_t)> is_wanted,
          std::int64_t first_direction)
      : Rewriter(function), is_wanted_(std::move(is_wanted)), first_direction_(first_direction) {}

 private:
  Value rewrite(Value /*old*/, const ir::Node& node) override {
    if (node.op == Op::vary && node.immediate < first_direction_) return node[0];
    const bool is_dropped = (node.op == Op::output || node.op == Op::is_kept) && !is_wanted_(node.immediate);
    return is_dropped ? build.boolean(false) : build.add(node);
  }

  std::function<bool(std::int64_t)> is_wanted_;
  std::int64_t first_direction_;
};

/// Whether the function is so far out that a derivative through it, or the square of one, may underflow.
std::optional<Term> is_saturated(ir::Builder& build, const ir::Node& call, Term result) {
  const Term argument(build, call[0]);
  const double most_exponent = result.type() == ir::Type::f32 ? 40 : 170;
  switch (static_cast<dsl::Maths>(call.immediate)) {
    case dsl::Maths::exp:
    case dsl::Maths::cosh: return abs(argument) > most_exponent;
    case dsl::Maths::pow:
      return abs(result) > std::exp(most_exponent) ||
             (abs(result) < std::exp(-most_exponent) && !argument.is(0));
    default: return std::nullopt;
  }
}

}  // namespace

ModelCalls::ModelCalls(const SampleProgram& model, const dsl::Unit& unit, ir::Builder& build,
                       const PassObserver& observe)
    : description_(model.description),
      fit_(*unit.fit),
      build_(build),
      digest_(build.add_buffer({ir::Type::f64, DigestLayout{std::ssize(fit_.unknowns)}.size()})),
      status_(build.add_buffer({ir::Type::i64, 1})) {
  const std::int64_t digest = result_named(digest_result);
  const std::int64_t status = result_named("status");
  const auto is_of_trial = [&](std::int64_t result) {
    return result == digest || result == status ||
           description_.results[result].name.starts_with(start_result(""));
  };
  with_slopes_ = resolve_derivatives(Trimmer(model.function, is_of_trial, 0).run(), observe);
  // A `diff` of the model's own may share its directions with the fit.
  const std::int64_t first_direction = unit.differentiated.empty() ? std::ssize(fit_.unknowns) : 0;
  const auto is_plain = [&](std::int64_t result) { return result != digest; };
  plain_ = resolve_derivatives(Trimmer(model.function, is_plain, first_direction).run(), nullptr);

  for (const InputInfo& input : description_.inputs) {
    const auto unknown = std::ranges::find_if(
        fit_.unknowns, [&](const auto& one) { return dsl::input_name(one.variable->name) == input.name; });
    if (unknown != fit_.unknowns.end()) fitted_.push_back(unknown->variable);
  }
  values_ = add_buffers();
  trial_.emplace(with_slopes_, build_, link_trial()).copy_invariants();
  trial_->copy(link_starts(values_));
}

std::int64_t ModelCalls::position_of(const dsl::Variable& input) const {
  return std::ranges::find(description_.inputs, dsl::input_name(input.name), &InputInfo::name) -
         description_.inputs.begin();
}

std::int64_t ModelCalls::result_named(const std::string& name) const {
  return std::ranges::find(description_.results, name, &ResultInfo::name) - description_.results.begin();
}

Term ModelCalls::get(const dsl::Variable& input, Value position) const {
  return {build_, build_.load(values_.at(&input), position)};
}

void ModelCalls::set(const dsl::Fit::Unknown& unknown, Term value) {
  build_.store(values_.at(unknown.variable), build_.integer(unknown.position),
               value.to(Numerics(description_).real));
}

ModelCalls::Buffers ModelCalls::add_buffers() {
  Buffers buffers;
  for (const dsl::Variable* input : fitted_)
    buffers[input] = build_.add_buffer({Numerics(description_).real, input->type.size()});
  return buffers;
}

ir::Linkage ModelCalls::link_starts(const Buffers& buffers) const {
  ir::Linkage linkage;
  for (const auto& [input, buffer] : buffers)
    linkage.stored_results[result_named(start_result(input->name))] = buffer;
  return linkage;
}

std::vector<Term> ModelCalls::draw_starts(Value seed) {
  const Buffers drawn = add_buffers();
  ir::Linkage linkage = link_starts(drawn);
  linkage.seed = seed;
  for (const dsl::Variable* input : fitted_) {
    if (!is_drawn(*input)) continue;
    linkage.absent_inputs.insert(position_of(*input));
    omit_elements_of(*input, linkage);
  }
  ir::Inliner(plain_, build_, std::move(linkage)).copy();
  std::vector<Term> starts;
  for (const auto& [input, position] : fit_.unknowns)
    starts.emplace_back(build_, build_.load(drawn.at(input), build_.integer(position)));
  return starts;
}

void ModelCalls::omit_elements_of(const dsl::Variable& input, ir::Linkage& linkage) const {
  for (std::int64_t i = 0; i < std::ssize(description_.inputs); ++i) {
    const std::string& name = description_.inputs[i].name;
    if (name.ends_with(']') && whole_of(name) == input.name) linkage.absent_inputs.insert(i);
  }
}

ir::Linkage ModelCalls::link() const {
  ir::Linkage linkage;
  for (const dsl::Variable* input : fitted_) {
    linkage.inputs[position_of(*input)] = values_.at(input);
    omit_elements_of(*input, linkage);
  }
  return linkage;
}

ir::Linkage ModelCalls::link_trial() const {
  ir::Linkage linkage = link();
  linkage.stored_results = {{result_named(digest_result), digest_}, {result_named("status"), status_}};
  linkage.is_principal = true;
  return linkage;
}

Term ModelCalls::run_trial() {
  const Value zero = build_.integer(0);
  const ir::BufferId saturated = build_.add_buffer({ir::Type::f64, 1});
  build_.store(saturated, zero, build_.real(ir::Type::f64, 0));
  ir::Linkage linkage = link_trial();
  linkage.see_maths = [&](const ir::Node& call, Value result) {
    const std::optional<Term> is_so = is_saturated(build_, call, {build_, result});
    if (!is_so) return;
    const Term before(build_, build_.load(saturated, zero));
    build_.store(saturated, zero, select(*is_so, before.like(1), before));
  };
  trial_->copy(linkage);
  build_.store(digest_, build_.integer(DigestLayout{std::ssize(fit_.unknowns)}.saturated()),
               build_.load(saturated, zero));
  return {build_, build_.load(status_, zero)};
}

Algebra::Formula ModelCalls::digest() const {
  return [this](Term position) { return Term(build_, build_.load(digest_, position)); };
}

ModelCalls::Ending ModelCalls::run_for_results(std::vector<ResultInfo>& results, Term has_run,
                                               Term trial_cost) {
  const ir::BufferId status = build_.add_buffer({ir::Type::i64, 1});
  const ir::BufferId cost = build_.add_buffer({ir::Type::f64, 1});
  ir::Linkage linkage = link();
  linkage.stored_results = {{result_named("status"), status}, {result_named(cost_result), cost}};
  std::set<std::int64_t> inward = {result_named("status"), result_named(cost_result),
                                   result_named(digest_result)};
  for (const dsl::Variable* input : fitted_) inward.insert(result_named(start_result(input->name)));
  for (std::int64_t i = 0; i < std::ssize(description_.results); ++i) {
    const ResultInfo& result = description_.results[i];
    // The fit gives its params itself.
    if (inward.contains(i) || std::ranges::count(results, result.name, &ResultInfo::name) > 0) continue;
    linkage.results[i] = std::ssize(results);
    results.push_back(result);
  }
  // A kernel would only find again what its trial did. A solver's steps differ without the derivatives.
  Term is_needed(build_, description_.is_kernel ? Value(!has_run) : build_.boolean(true));
  for (const auto& [old, position] : linkage.results)
    is_needed = is_needed || Term(build_, build_.access(Op::is_kept, ir::Type::boolean, position));
  const Value zero = build_.integer(0);
  const auto run = [&]() -> ir::Values {
    ir::Inliner(plain_, build_, std::move(linkage)).copy();
    const Value ending = build_.load(status, zero);
    return {ending, description_.is_kernel ? Value(trial_cost) : build_.load(cost, zero)};
  };
  const ir::Values ending = build_.branch(is_needed, run, [&] { return ir::Values{zero, trial_cost}; });
  return {{build_, ending[0]}, {build_, ending[1]}};
}

}  // namespace kernelc::fit
