#include "dsl/check/values/draws.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace kernelc::dsl {

const Expr* Draws::call(ast::Name name, Span span, const Exprs& arguments) {
  const bool may_draw = are_allowed_ && !scopes_.is_in(BodyKind::function);
  if (!may_draw && scopes_.is_in(BodyKind::kernel)) {
    return report_.error(name.span, "draw",
                         "a random draw stands only in the value of a declaration or an assignment",
                         fmt::format("write `let u = {}(...)` above, and use `u`", name.text));
  }
  if (!may_draw) {
    return report_.error(
        name.span, "draw", "a random draw stands only in a param's default, an initial value or a kernel",
        fmt::format("`param u = {}(...)` would be drawn once for each sample and stay constant through "
                    "the run: that is an uncertain value, and not noise",
                    name.text));
  }
  if (!report_.count_matches(name, arguments.size(), 2) || std::ranges::count(arguments, nullptr) > 0 ||
      !operations_.shapes_agree(name, arguments)) {
    return nullptr;
  }
  for (const Expr* argument : arguments) {
    if (operations_.sized(argument, span, "a random draw") == nullptr) return nullptr;
    if (argument->type.kind != Kind::complex) continue;
    return report_.error(span, "type",
                         fmt::format("`{}` cannot take `{}`", name.text, to_string(argument->type)),
                         "draw each part, and join them with `complex(x, y)`");
  }
  const bool is_normal = name.text == "normal";
  const Expr* standard =
      make_.draw(span, is_normal, arguments[arguments[0]->type.is_scalar() ? 1 : 0]->type.shape);
  return make_.sharing(make_.promote(arguments[0], Kind::real), [&](const Expr* offset) {
    const Expr* scale = is_normal
                            ? arguments[1]
                            : operations_.operate(Operation::subtract, name, span, {arguments[1], offset});
    return operations_.operate(
        Operation::add, name, span,
        {offset, operations_.operate(Operation::multiply, name, span, {scale, standard})});
  });
}

void Draws::warn_if_spread(ast::Name symbol, const Exprs& operands) {
  if (std::ranges::count(operands, nullptr) > 0) return;
  const auto [scalar, array] = std::minmax(operands[0], operands[1], [](const Expr* a, const Expr* b) {
    return a->type.shape.size() < b->type.shape.size();
  });
  if (!scalar->type.is_scalar() || !scalar->uses.draw || array->type.size() < 2 || !array->type.is_sized())
    return;
  report_.warn(
      symbol.span, "draw", "every element gets the same random draw",
      fmt::format("for one each, give the draw a shape, as in `normal(zeros({}), 1)`; for one in all, make "
                  "it a `param`",
                  array->type.shape.back()));
}

void Draws::note(std::string_view name, const Expr* value) {
  if (scopes_.is_in(BodyKind::kernel) && value != nullptr && value->uses.draw) drawing_names_.emplace(name);
}

}  // namespace kernelc::dsl
