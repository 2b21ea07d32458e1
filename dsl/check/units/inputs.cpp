#include "dsl/check/units/inputs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "dsl/limits.hpp"
#include "dsl/words.hpp"

namespace kernelc::dsl {

bool Inputs::claim_name(ast::Name name, Unit& unit) {
  const bool in_model = scopes_.is_in(BodyKind::model);
  if (in_model ? !is_standard_result(name.text) : name.text != "status") {
    unit.declared_names.emplace_back(name.text);
    return true;
  }
  report_.error(name.span, "duplicate-name",
                fmt::format("every {} already has `{}`", in_model ? "model" : "kernel", name.text),
                "choose another name");
  if (name.text != "t") scopes_.declare(name, nullptr);
  return false;
}

const Variable* Inputs::check_param(const ast::Declaration& declaration, Unit& unit) {
  const ast::Name name = declaration.binding.name;
  if (std::ranges::any_of(declaration.binding.shape, std::bind_front(&Inputs::names_size, this))) {
    check_array(declaration, unit);
    return nullptr;
  }
  const auto drawing = draws_.allow();
  const Expr* value = declarations_.declared_value(declaration);
  if (value != nullptr && value->uses.solution) {
    value = report_.error(declaration.value->span, "misplaced", "a param's default cannot use a state or `t`",
                          "for a value that changes with them, use `let`");
  }
  if (value == nullptr) {
    scopes_.declare(name, nullptr);
    return nullptr;
  }
  const Variable* param = make_.variable(name.text, name.span, Variable::Role::param, value->type,
                                         declaration.value != nullptr ? value : nullptr);
  unit.params.push_back(param);
  scopes_.declare(name, make_.reference(param));
  return param;
}

bool Inputs::names_size(const ast::Expr* extent) const {
  const auto* name = std::get_if<ast::Name>(&extent->node);
  if (name == nullptr) return false;
  const Local* local = scopes_.find_local(name->text);
  if (local == nullptr) return scopes_.find_constant(*name) == nullptr;
  const auto* reference = local->value != nullptr ? std::get_if<Reference>(&local->value->node) : nullptr;
  return reference != nullptr && reference->variable->role == Variable::Role::size;
}

// A name that means nothing yet becomes a size.
const Expr* Inputs::check_array_extent(const ast::Expr* syntax, Unit& unit) {
  const auto* name = std::get_if<ast::Name>(&syntax->node);
  if (name != nullptr && scopes_.find_local(name->text) == nullptr &&
      scopes_.find_constant(*name) == nullptr) {
    if (!claim_name(*name, unit)) return nullptr;
    std::vector<const Variable*>& sizes = unit.sizes;
    if (sizes.size() == limits::array_sizes)
      throw LimitExceeded{name->span,
                          fmt::format("arrays have more than {} named sizes", limits::array_sizes)};
    sizes.push_back(make_.variable(name->text, name->span, Variable::Role::size, {Kind::integer}));
    scopes_.declare(*name, make_.reference(sizes.back()));
  }
  const Expr* extent =
      operations_.convert(expressions_.check_eagerly(syntax), {Kind::integer}, syntax->span, "a size");
  if (extent == nullptr || extent->constant_int().value_or(-1) >= 0) return extent;
  const auto* reference = std::get_if<Reference>(&extent->node);
  if (reference != nullptr && reference->variable->role == Variable::Role::size) return extent;
  return report_.error(syntax->span, "shape",
                       "the size of an `array` is a name of its own, or a constant of 0 or more",
                       "write a new name, as in `array table[n, 3]`, and the data will give its value");
}

bool Inputs::check_param_with_rows(const ast::Declaration& declaration) {
  const ast::Binding& binding = declaration.binding;
  const auto names_a_size = std::bind_front(&Inputs::names_size, this);
  const auto named = std::ranges::find_if(binding.shape, names_a_size);
  const std::string_view size = std::get<ast::Name>((*named)->node).text;
  if (declaration.value != nullptr) {
    report_.error(
        (*named)->span, "shape",
        fmt::format("the data decide `{}`, so `{}` cannot have a default", size, binding.name.text),
        fmt::format("leave the value out; or, for a fixed size, write `const {} = ...` above", size));
    return false;
  }
  const auto later = std::find_if(binding.shape.begin() + 1, binding.shape.end(), names_a_size);
  if (later == binding.shape.end()) return true;
  report_.error((*later)->span, "shape", "the data can decide only the first size of a `param`",
                "write a constant here, as in `param points[n, 3]`");
  return false;
}

void Inputs::check_array(const ast::Declaration& declaration, Unit& unit) {
  const ast::Binding& binding = declaration.binding;
  const ast::Name name = binding.name;
  ArrayInput array{.is_param = declaration.keyword.text == "param"};
  if (array.is_param && !check_param_with_rows(declaration)) return scopes_.declare(name, nullptr);
  for (const ast::Expr* syntax : binding.shape) array.extents.push_back(check_array_extent(syntax, unit));
  std::optional<Type> type = declarations_.declared_type({name, {}, binding.type}, {});
  if (declaration.value != nullptr) {
    return scopes_.declare(
        name, report_.error(declaration.value->span, "misplaced", "an `array` takes its values from the run",
                            "for values written here, use `const`, or `param` to make them a default"));
  }
  if (binding.shape.empty()) {
    return scopes_.declare(
        name, report_.error(name.span, "shape", "an `array` needs a shape",
                            fmt::format("as in `array {}[n]`, where the data give `n`", name.text)));
  }
  if (!type || std::ranges::count(array.extents, nullptr) > 0) return scopes_.declare(name, nullptr);

  double known_size = 1;
  for (const Expr* extent : array.extents) {
    type->shape.push_back(extent->constant_int().value_or(unknown_extent));
    known_size *= static_cast<double>(std::max<std::int64_t>(type->shape.back(), 1));
  }
  // The limit is on what a sample could copy, and nothing of an unknown size is ever copied.
  if (known_size > limits::array_elements && !array.is_param) std::ranges::fill(type->shape, unknown_extent);
  array.variable = make_.variable(name.text, name.span, Variable::Role::array, *type);
  scopes_.declare(name, make_.reference(array.variable));
  unit.arrays.push_back(std::move(array));
}

}  // namespace kernelc::dsl
