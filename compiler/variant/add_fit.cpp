#include "compiler/variant/add_fit.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/variant/kept_outputs.hpp"
#include "dsl/words.hpp"
#include "module/variant.hpp"
#include "support/error.hpp"
#include "support/nearest_name.hpp"

namespace kernelc::variant {
namespace {

using Variables = std::vector<const dsl::Variable*>;
using Unknown = dsl::Fit::Unknown;

// Memory and the time of an iteration grow as the square of this, and as its cube.
constexpr std::size_t most_unknowns = 256;

Variables joined(Variables first, const Variables& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

class Resolver {
 public:
  Resolver(const dsl::Unit& unit, const Variables& states)
      : unit_(unit), inputs_(joined(unit.params, states)), outputs_(joined(unit.outputs, states)) {
    std::erase_if(outputs_, [](const dsl::Variable* output) { return is_kept_output(output->name); });
    for (const dsl::ArrayInput& array : unit.arrays) arrays_.push_back(array.variable);
  }

  [[nodiscard]] dsl::Fit resolve(const FitPlan& plan) const {
    dsl::Fit fit{.has_several_starts = plan.has_several_starts};
    std::vector<Unknown> shared;
    for (const Unknown& unknown : unknowns_of("--fit", plan.fitted)) {
      const bool is_shared =
          std::ranges::any_of(plan.shared, [&](const std::string& name) { return names(name, unknown); });
      (is_shared ? shared : fit.unknowns).push_back(unknown);
    }
    for (const std::string& name : plan.shared) {
      if (std::ranges::none_of(shared, [&](const Unknown& unknown) { return names(name, unknown); }))
        throw Error(fmt::format("--shared: `{}` is not fitted; {}", name, suggestion(name, plan.fitted)));
    }
    fit.own = fit.unknowns.size();
    fit.unknowns.insert(fit.unknowns.end(), shared.begin(), shared.end());
    for (const FitPlan::Match& match : plan.matches) fit.matches.push_back(resolve(match));
    return fit;
  }

 private:
  static bool names(const std::string& name, const Unknown& unknown) {
    const std::string_view own = dsl::input_name(unknown.variable->name);
    return whole_of(name) == own &&
           (name == own || position_in(unknown.variable->type.shape, name) == unknown.position);
  }

  const dsl::Variable& find(std::string_view option, std::string_view name, const Variables& among,
                            std::string_view what) const {
    std::vector<std::string> known;
    for (const dsl::Variable* variable : among) {
      known.emplace_back(option == "--fit" ? dsl::input_name(variable->name) : variable->name);
      if (known.back() == name) return *variable;
    }
    throw Error(
        fmt::format("{}: `{}` has no {} `{}`; {}", option, unit_.name, what, name, suggestion(name, known)));
  }

  /// In the order of the source.
  [[nodiscard]] std::vector<Unknown> unknowns_of(std::string_view option,
                                                 const std::vector<std::string>& fitted) const {
    for (const std::string& name : fitted) {
      if (std::ranges::count(arrays_, whole_of(name), &dsl::Variable::name) > 0)
        throw Error(fmt::format("{}: `{}` is data; only a `param` of a fixed size can be fitted", option,
                                whole_of(name)));
      const dsl::Variable& input = find(option, whole_of(name), inputs_, "param or initial value");
      if (input.type.kind != dsl::Kind::real) {
        throw Error(fmt::format("{}: `{}` is `{}`, but only reals can be fitted{}", option, input.name,
                                to_string(input.type),
                                input.type.kind == dsl::Kind::complex ? "; make it of two real params" : ""));
      }
      if (input.type.size() == 0 || (name != whole_of(name) && !position_in(input.type.shape, name)))
        throw Error(fmt::format("{}: there is no element `{}`: `{}` is `{}`, and indices start at 0", option,
                                name, input.name, to_string(input.type)));
    }
    std::vector<Unknown> unknowns;
    for (const dsl::Variable* input : inputs_) {
      std::set<std::int64_t> positions;
      for (const std::string& name : fitted) {
        if (whole_of(name) != dsl::input_name(input->name)) continue;
        if (name != whole_of(name)) positions.insert(*position_in(input->type.shape, name));
        for (std::int64_t i = 0; name == whole_of(name) && i < input->type.size(); ++i) positions.insert(i);
      }
      for (const std::int64_t position : positions) unknowns.push_back({input, position});
    }
    if (unknowns.size() > most_unknowns)
      throw Error(fmt::format("{}: these are {} numbers, but a fit takes at most {}", option, unknowns.size(),
                              most_unknowns));
    return unknowns;
  }

  [[nodiscard]] dsl::Fit::Match resolve(const FitPlan::Match& named) const {
    const Variables all = joined(joined(outputs_, unit_.params), arrays_);
    const dsl::Fit::Match match{
        &find("--match", named.output, outputs_, "output"),
        &find("--match", named.data, all, "input or output"),
        named.deviation.empty() ? nullptr : &find("--sd", named.deviation, all, "input or output")};
    const auto require = [](bool holds, std::string_view option, const dsl::Variable& variable,
                            std::string_view need) {
      if (!holds)
        throw Error(
            fmt::format("{}: `{}` is `{}`, but {}", option, variable.name, to_string(variable.type), need));
    };
    const auto is_number_up_to = [](const dsl::Variable& variable, dsl::Kind widest) {
      return variable.type.kind >= dsl::Kind::integer && variable.type.kind <= widest;
    };
    const dsl::Kind kind = match.output->type.kind;
    require(kind >= dsl::Kind::real, "--match", *match.output,
            "only a real or a complex output has derivatives");
    require(is_number_up_to(*match.data, kind), "--match", *match.data,
            "must be a number of its output's kind");
    if (match.deviation != nullptr)
      require(is_number_up_to(*match.deviation, dsl::Kind::real), "--sd", *match.deviation, "must be real");
    if (match.output == match.data)
      throw Error(fmt::format("--match: `{}` always equals itself", named.output));
    return match;
  }

  const dsl::Unit& unit_;
  Variables inputs_;
  Variables outputs_;
  Variables arrays_;
};

}  // namespace

void add_fit(dsl::Model& model, const FitPlan& plan) {
  model.fit = Resolver(model, model.states_and_vars).resolve(plan);
  for (const dsl::Fit::Match& match : model.fit->matches) {
    for (const dsl::Variable* compared : {match.output, match.data, match.deviation}) {
      if (compared == nullptr || std::ranges::count(model.outputs, compared) == 0) continue;
      if (compared->definition != nullptr && compared->definition->uses.derivative) {
        throw Error(
            fmt::format("--match: `{}` has a `diff`, and a fit would need its derivatives in turn; "
                        "add the equations of that `diff` as states",
                        compared->name));
      }
      for (dsl::Saved& saved : model.saved) saved.is_read |= saved.output == compared;
      for (dsl::Action& action : model.actions) {
        if (action.record) action.record->is_read |= action.record->output == compared;
      }
    }
  }
}

void add_fit(dsl::Kernel& kernel, const FitPlan& plan) { kernel.fit = Resolver(kernel, {}).resolve(plan); }

}  // namespace kernelc::variant
