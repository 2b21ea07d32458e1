#include "dsl/check/statements/declarations.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace kernelc::dsl {

std::optional<Type> Declarations::declared_type(const ast::Binding& binding, Type fallback) {
  if (binding.type) {
    static const std::map<std::string_view, Kind> kinds = {
        {"real", Kind::real}, {"int", Kind::integer}, {"bool", Kind::boolean}, {"complex", Kind::complex}};
    const auto kind = kinds.find(binding.type->text);
    if (kind == kinds.end()) {
      report_.error(binding.type->span, "unknown-name",
                    fmt::format("there is no type `{}`", binding.type->text),
                    "the types are `real`, `int`, `bool` and `complex`");
      return std::nullopt;
    }
    fallback.kind = kind->second;
  }
  if (!binding.shape.empty()) fallback.shape.clear();
  for (const ast::Expr* syntax : binding.shape) {
    const Expr* size =
        operations_.convert(expressions_.check_eagerly(syntax), {Kind::integer}, syntax->span, "a size");
    const std::optional<std::int64_t> extent =
        folding_.require_constant(size, syntax->span, "the size of an array");
    if (!extent) return std::nullopt;
    if (*extent < 0) {
      report_.error(syntax->span, "shape", fmt::format("an array cannot have {} elements", *extent),
                    "a size is 0 or more");
      return std::nullopt;
    }
    fallback.shape.push_back(*extent);
  }
  return fallback;
}

const Expr* Declarations::declared_value(const ast::Declaration& declaration) {
  const std::string_view keyword = declaration.keyword.text;
  const ast::Name name = declaration.binding.name;
  const Expr* value = nullptr;
  {
    const auto drawing = draws_.allow(draws_.is_among_statements() && keyword != "const");
    value = keyword == "const" ? expressions_.check_eagerly(declaration.value)
                               : expressions_.check(declaration.value);
    draws_.note(name.text, value);
  }
  const bool may_have_rows = keyword == "output" && declaration.times == nullptr && !declaration.trigger &&
                             value != nullptr && value->type.has_rows();
  if (value != nullptr && keyword != "let" && !may_have_rows && declaration.binding.shape.empty())
    value = operations_.sized(value, declaration.value->span, fmt::format("`{} {}`", keyword, name.text));
  Type type = value != nullptr ? value->type : Type{};
  const bool holds_reals = keyword == "param" || keyword == "state" || keyword == "var";
  if (holds_reals && type.kind == Kind::integer) type.kind = Kind::real;
  const std::optional<Type> declared = declared_type(declaration.binding, type);
  if (!declared) return nullptr;
  if (declaration.value == nullptr) {
    const Expr* zero = make_.constant(name.span, {std::min(declared->kind, Kind::real)}, {Number()});
    return make_.fill(make_.promote(zero, declared->kind), declared->shape);
  }
  return operations_.convert(value, *declared, declaration.value->span, fmt::format("`{}`", name.text));
}

}  // namespace kernelc::dsl
