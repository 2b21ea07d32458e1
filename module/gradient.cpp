#include "module/gradient.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "module/variant.hpp"
#include "support/error.hpp"
#include "support/nearest_name.hpp"

namespace kernelc {
namespace {

bool is_real(DType type) { return type >= DType::f32; }

bool only_steers(const InputInfo& info) {
  return info.kind == InputInfo::Kind::solve_key && info.name != "solve.t0" && info.name != "solve.t1";
}
bool only_steers(const ResultInfo& /*info*/) { return false; }

template <class Info>
std::string suggestion_among(const std::string& name, const std::vector<Info>& all) {
  std::vector<std::string> names;
  for (const Info& info : all) {
    if (info.is_for_users() && is_real(info.type) && !only_steers(info)) names.push_back(info.name);
  }
  return suggestion(name, names);
}

void require_gradient_by(const std::string& name, const Description& description) {
  const InputInfo* info = description.find_input(name);
  if (info == nullptr && whole_of(name) != name)
    throw Error(
        fmt::format("a gradient is by a whole input; ask for `{}` in place of `{}`", whole_of(name), name));
  if (info == nullptr) {
    throw Error(fmt::format("`{}` has no input `{}` to take a gradient by; {}", description.name, name,
                            suggestion_among(name, description.inputs)));
  }
  if (!is_real(info->type))
    throw Error(fmt::format("there is no gradient by `{}`, which is not real or complex", name));
  if (only_steers(*info))
    throw Error(fmt::format("there is no gradient by `{}`, which only steers the solver", name));
}

void require_gradient_of(const std::string& name, const Description& description) {
  const ResultInfo* info = description.find_result(name);
  if (info == nullptr || !info->is_for_users()) {
    throw Error(fmt::format("`{}` has no result `{}` to take a cotangent; {}", description.name, name,
                            suggestion_among(name, description.results)));
  }
  if (!is_real(info->type))
    throw Error(fmt::format("`{}` has no gradient, since it is not real or complex", name));
}

}  // namespace

void require_possible(const GradientPlan& plan, const Description& description) {
  for (const std::string& name : plan.wrt) require_gradient_by(name, description);
  for (const std::string& name : plan.of.value_or(std::vector<std::string>()))
    require_gradient_of(name, description);
}

void use_full_names(GradientPlan& plan, const Description& description) {
  require_possible(plan, description);
  for (std::string& name : plan.wrt) name = description.find_input(name)->name;
}

std::string gradient_names::target(const Description& description, std::size_t input) {
  const std::span inputs = description.inputs;
  if (!inputs[input].is_fitted()) return inputs[input].name;
  return fmt::format("table {}", std::ranges::count_if(inputs.first(input), &InputInfo::is_fitted));
}

}  // namespace kernelc
