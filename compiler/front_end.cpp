#include "compiler/front_end.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "compiler/fit/fit_program.hpp"
#include "compiler/gradient/gradient_program.hpp"
#include "compiler/host/lane_layout.hpp"
#include "compiler/ir/builder.hpp"
#include "compiler/ir/work.hpp"
#include "compiler/lower/lower_kernel.hpp"
#include "compiler/passes/passes.hpp"
#include "compiler/solve/lower_model.hpp"
#include "compiler/variant/add_fit.hpp"
#include "compiler/variant/name_results.hpp"
#include "compiler/variant/vary_model.hpp"
#include "support/error.hpp"
#include "support/large_stack.hpp"

namespace kernelc {
namespace {

const dsl::Unit& common(const std::variant<dsl::Model, dsl::Kernel>& unit) {
  return *std::visit([](const dsl::Unit& part) { return &part; }, unit);
}

/// Whether `auto` has taken the stiff method for the sake of a steady state.
bool starts_stiff(const std::variant<dsl::Model, dsl::Kernel>& unit) {
  const auto* model = std::get_if<dsl::Model>(&unit);
  return model != nullptr && model->solve.method->rosenbrock && !model->solve.names_method &&
         model->constraints.empty();
}

}  // namespace

FrontEnd::FrontEnd(CompileOptions options, const Parse& parse)
    : options_(std::move(options)),
      auto_method_(options_.program.is_stiff ? dsl::AutoMethod::stiff : dsl::AutoMethod::tested) {
  run_on_large_stack([&] { files_ = parse(sources_, diagnostics_); });
  // Checking adds the errors that do not depend on these, and then throws them all.
  if (diagnostics_.has_errors()) program();
  keepable_ = variant::keepable_names(files_, options_.name);
  options_.variant = normalised(options_.variant, keepable_);
}

void FrontEnd::stop_at_errors() const {
  if (diagnostics_.has_errors()) throw CompileError(diagnostics_.render(sources_));
}

void FrontEnd::forget_check() {
  diagnostics_ = {};
  checked_.reset();
}

dsl::Program& FrontEnd::program() {
  if (!checked_) {
    const dsl::Files library = load_library(sources_, diagnostics_);
    run_on_large_stack([&] {
      checked_ =
          dsl::check(library, files_, sources_, diagnostics_, {auto_method_, options_.program.is_endless});
    });
  }
  stop_at_errors();
  return *checked_;
}

// An imported file's models and kernels can be named, but the file's own come first.
const FrontEnd::AnyUnit& FrontEnd::chosen_unit() {
  const std::string& name = options_.name;
  std::vector<const AnyUnit*> candidates;
  for (const AnyUnit& unit : program().units) candidates.push_back(&unit);
  const auto is_imported = [](const AnyUnit* unit) { return common(*unit).span.file != 0; };
  if (name.empty() && !std::ranges::all_of(candidates, is_imported)) std::erase_if(candidates, is_imported);
  std::vector<std::string> names;
  for (const AnyUnit* unit : candidates) {
    if (common(*unit).name == name || (name.empty() && candidates.size() == 1)) return *unit;
    names.push_back(common(*unit).name);
  }
  const std::string& path = sources_[0].path;
  if (names.empty()) throw Error(fmt::format("`{}` has no model or kernel", path));
  const char* kind = std::holds_alternative<dsl::Model>(*candidates[0]) ? "model" : "kernel";
  if (name.empty())
    throw Omission(
        fmt::format("`{}` has several {}s; choose one by name: {}", path, kind, fmt::join(names, ", ")),
        "--name " + names[0]);
  throw Error(fmt::format("`{}` has no {} `{}`; it has {}", path, kind, name, fmt::join(names, ", ")));
}

SampleProgram FrontEnd::guarded(const AnyUnit& unit, const std::function<SampleProgram()>& work) {
  SampleProgram result;
  try {
    int depth = 0;
    for (const dsl::Expr& expr : program().expressions) depth = std::max(depth, expr.uses.depth);
    run_on_large_stack([&] { result = work(); }, depth);
  } catch (const ir::TooLarge&) {
    diagnostics_.report(
        {common(unit).span, "limit",
         fmt::format("with its functions and stages inlined, `{}` has more than {} operations",
                     common(unit).name, ir::most_nodes),
         "write what repeats with `for`"});
  }
  stop_at_errors();
  return result;
}

SampleProgram FrontEnd::lower_unit(const AnyUnit& unit, const Variant& variant, const PassObserver& observe) {
  return guarded(unit, [&] {
    const auto* model = std::get_if<dsl::Model>(&unit);
    SampleProgram lowered = model != nullptr
                                ? solve::lower_model(*model, options_, diagnostics_)
                                : lower::lower_kernel(std::get<dsl::Kernel>(unit), options_, diagnostics_);
    may_turn_stiff_ = lowered.description.may_turn_stiff;
    may_outgrow_history_ = lowered.description.may_outgrow_history;
    variant::name_results(lowered, variant);
    if (common(unit).fit) {
      lowered = fit::fit_program(lowered, common(unit), observe);
    } else if (variant.gradient) {
      lowered = gradient::gradient_program(std::move(lowered), *variant.gradient, device_, observe);
    } else {
      lowered.function = resolve_derivatives(std::move(lowered.function), observe);
    }
    lowered.function = passes::place_row_buffers(std::move(lowered.function), lowered.description.results);
    lowered.description.index_names();
    return lowered;
  });
}

SampleProgram FrontEnd::lower_variant(const PassObserver& observe) {
  const Variant& variant = options_.variant;
  AnyUnit unit = chosen_unit();
  std::visit(
      [&](dsl::Unit& part) { std::ranges::copy(variant.element_inputs, back_inserter(part.declared_names)); },
      unit);
  if (auto* model = std::get_if<dsl::Model>(&unit)) variant::vary_model(*model, variant, program());
  if (variant.fit) std::visit([&](auto& part) { variant::add_fit(part, *variant.fit); }, unit);
  SampleProgram lowered = lower_unit(unit, variant, observe);
  lowered.description.lets = keepable_.lets;
  require_possible(variant, lowered.description);
  return lowered;
}

// The answer must be the same for every target, so it leaves room for what their passes add.
std::optional<SampleProgram> FrontEnd::lower_if_small(const PassObserver& observe) {
  try {
    SampleProgram lowered = lower_variant(observe);
    if (lowered.function.nodes.size() > ir::most_nodes / 4) return std::nullopt;
    return lowered;
  } catch (const CompileError&) {
    return std::nullopt;
  }
}

void FrontEnd::check() {
  if (!options_.name.empty()) {
    lower_unit(chosen_unit(), {}, nullptr);
    return;
  }
  for (const AnyUnit& unit : program().units) lower_unit(unit, {}, nullptr);
}

SampleProgram FrontEnd::lower(const PassObserver& observe, Device device) {
  device_ = device;
  if (!added_) {
    added_.emplace().add_kept_outputs(files_, options_.name, kept_names(options_.variant, keepable_));
    if (checked_) forget_check();
  }
  if (auto_method_ == dsl::AutoMethod::stiff || starts_stiff(chosen_unit())) {
    if (std::optional<SampleProgram> lowered = lower_if_small(observe)) return std::move(*lowered);
    auto_method_ = dsl::AutoMethod::untested;
    forget_check();
  }
  return lower_variant(observe);
}

const Description& FrontEnd::describe(Isa isa, const PassObserver& observe) {
  if (settled_ && settled_->first == isa) return settled_->second.description;
  SampleProgram program = lower(observe);
  settled_.emplace(isa, guarded(chosen_unit(), [&] {
                     program.function = settle_rounding_for_cpu(std::move(program.function), isa, observe);
                     program.function = drop_copies(std::move(program.function), observe);
                     program.description.work = ir::estimate_work(program.function);
                     // A reversed loop adds to shared memory in nearly every iteration.
                     if (options_.variant.gradient) return std::move(program);
                     program.description.within_sample_percent = host::rate_within_sample(
                         program.function, reals_in_a_register(isa, options_.precision));
                     return std::move(program);
                   }));
  return settled_->second.description;
}

SampleProgram FrontEnd::for_cpu(Isa isa, Vectorisation vectorisation, const PassObserver& observe) {
  const int lanes = reals_in_a_register(isa, describe(isa, observe).precision);
  SampleProgram program = std::move(std::exchange(settled_, {})->second);
  return guarded(chosen_unit(), [&] {
    program.function = vectorisation == Vectorisation::across_samples
                           ? spread_over_lanes(std::move(program.function), observe)
                           : spread_over_iterations(std::move(program.function), lanes, observe);
    return std::move(program);
  });
}

SampleProgram FrontEnd::for_gpu(const PassObserver& observe) {
  SampleProgram lowered = lower(observe, Device::cuda);
  return guarded(chosen_unit(), [&] {
    return SampleProgram{lowered.description, optimise_for_gpu(std::move(lowered.function), observe)};
  });
}

}  // namespace kernelc
