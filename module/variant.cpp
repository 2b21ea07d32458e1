#include "module/variant.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <set>
#include <utility>

#include "support/error.hpp"
#include "support/nearest_name.hpp"

namespace kernelc {
namespace {

std::vector<std::string> sorted_set(const std::vector<std::string>& names) {
  const std::set<std::string> set(names.begin(), names.end());
  return {set.begin(), set.end()};
}

bool may_have_elements(const InputInfo& input) {
  return input.kind == InputInfo::Kind::param || input.kind == InputInfo::Kind::initial_value;
}

void require_element(const std::string& element, const Description& description) {
  const auto refuse = [&](const std::string& cause) {
    throw Error(fmt::format("`{}` cannot be an input of its own: {}", element, cause));
  };
  const std::string_view name = whole_of(element);
  const InputInfo* whole = description.find_input(name);
  if (whole == nullptr) {
    std::vector<std::string> names;
    for (const InputInfo& input : description.inputs) {
      if (may_have_elements(input) && whole_of(input.name) == input.name) names.push_back(input.name);
    }
    refuse(fmt::format("`{}` has no input `{}`; {}", description.name, name, suggestion(name, names)));
  } else if (whole->kind == InputInfo::Kind::array) {
    refuse(fmt::format("`{}` is an `array`, which all samples share; declare it with `param`", name));
  } else if (whole->has_rows()) {
    refuse(fmt::format("the data decide the length of `{}`; give it whole", name));
  } else if (whole->shape.empty()) {
    refuse(fmt::format("`{0}` is a scalar; write `{0}`", name));
  } else if (!may_have_elements(*whole)) {
    refuse(fmt::format("`{}` is a key of `solve`; set it to a `param`, and name an element of that", name));
  } else if (element_count(whole->shape) == 0) {
    refuse(fmt::format("`{}` has no elements", name));
  } else if (!position_in(whole->shape, element)) {
    Shape last = whole->shape;
    for (std::int64_t& extent : last) --extent;
    refuse(fmt::format("the elements of `{0}` go from `{0}[{1}]` to `{0}[{2}]`", name,
                       fmt::join(Shape(last.size()), ","), fmt::join(last, ",")));
  }
}

bool serves(const std::optional<GradientPlan>& stored, const std::optional<GradientPlan>& wanted) {
  if (!stored || !wanted) return !stored && !wanted;
  return std::ranges::includes(stored->wrt, wanted->wrt) && (!stored->of || stored == wanted);
}

}  // namespace

KeepableNames keepable_names(const Description& description) {
  KeepableNames names{.lets = description.lets};
  for (const InputInfo& input : description.inputs) {
    if (input.kind == InputInfo::Kind::initial_value && whole_of(input.name) == input.name)
      names.states_and_vars.push_back(input.name);
  }
  return names;
}

Variant normalised(Variant variant, const KeepableNames& names) {
  variant.element_inputs = sorted_set(variant.element_inputs);
  if (variant.fit) {
    variant.fit->fitted = sorted_set(variant.fit->fitted);
    variant.fit->shared = sorted_set(variant.fit->shared);
    std::ranges::sort(variant.fit->matches);
  }
  if (variant.gradient) {
    variant.gradient->wrt = sorted_set(variant.gradient->wrt);
    if (variant.gradient->of) variant.gradient->of = sorted_set(*variant.gradient->of);
  }
  if (!variant.kept) return variant;
  const std::vector<std::string> by_default = kept_names({.saves_at_times = variant.saves_at_times}, names);
  std::set<std::string_view> known(names.lets.begin(), names.lets.end());
  known.insert(by_default.begin(), by_default.end());
  std::vector<std::string> kept;
  for (const std::string& name : *variant.kept) {
    if (known.contains(whole_of(name))) kept.emplace_back(whole_of(name));
  }
  variant.kept = sorted_set(kept);
  if (variant.kept == by_default) variant.kept.reset();
  return variant;
}

std::vector<std::string> kept_names(const Variant& variant, const KeepableNames& names) {
  if (variant.kept) return *variant.kept;
  return variant.saves_at_times ? sorted_set(names.states_and_vars) : std::vector<std::string>();
}

void require_possible(const Variant& variant, const Description& description) {
  if (variant.saves_at_times && description.is_kernel) {
    throw Error(fmt::format("`{}` is a kernel, which has no time; only a model is saved at given times",
                            description.name));
  }
  for (const std::string& element : variant.element_inputs) require_element(element, description);
}

bool serves(const Variant& stored, const Variant& wanted, const KeepableNames& names) {
  return stored.saves_at_times == wanted.saves_at_times && stored.is_for_replay == wanted.is_for_replay &&
         stored.fit == wanted.fit && stored.sampling == wanted.sampling &&
         stored.is_for_sensitivity == wanted.is_for_sensitivity && serves(stored.gradient, wanted.gradient) &&
         std::ranges::includes(stored.element_inputs, wanted.element_inputs) &&
         std::ranges::includes(kept_names(stored, names), kept_names(wanted, names));
}

std::string_view whole_of(std::string_view element) { return element.substr(0, element.find('[')); }

std::optional<std::int64_t> position_in(const Shape& shape, std::string_view element) {
  std::string_view rest = element.substr(whole_of(element).size());
  std::int64_t position = 0;
  char separator = '[';
  for (const std::int64_t extent : shape) {
    if (!rest.starts_with(std::exchange(separator, ','))) return std::nullopt;
    std::int64_t index = 0;
    const auto [end, error] = std::from_chars(rest.data() + 1, rest.data() + rest.size(), index);
    if (error != std::errc() || index < 0 || index >= extent) return std::nullopt;
    position = position * extent + index;
    rest.remove_prefix(end - rest.data());
  }
  return !shape.empty() && rest == "]" ? std::optional(position) : std::nullopt;
}

bool is_saved_at_times(const ResultInfo& result, const Description& description) {
  const InputInfo* times = description.find_input(times_input);
  return times != nullptr && !result.shape.empty() && result.shape[0] == times->shape.at(0);
}

}  // namespace kernelc
