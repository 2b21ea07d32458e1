#include "dsl/check/values/draws.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace kernelc::dsl {

const Expr* Draws::call(const Distribution& distribution, ast::Name name, Span span, const Exprs& arguments) {
  if (name.text == "gamma" && arguments.size() == 1) {
    return report_.error(name.span, "arguments", "`gamma` is a random draw, which takes a shape and a scale",
                         "write `gamma(shape, 1)`; the gamma function is `tgamma(x)`");
  }
  if (!may_stand_here(name) || !takes(distribution, name, span, arguments)) return nullptr;
  if (name.text == "multivariate_normal") return multivariate_normal(distribution, span, arguments);
  if (!operations_.shapes_agree(name, arguments)) return nullptr;
  return distribution.requirement.empty() ? shifted_and_scaled(name, span, arguments)
                                          : by_quantile(distribution, span, arguments, 0);
}

bool Draws::may_stand_here(ast::Name name) {
  if (are_allowed_ && !scopes_.is_in(BodyKind::function)) return true;
  if (is_among_statements()) {
    report_.error(name.span, "draw",
                  "a random draw stands only in the value of a declaration or an assignment",
                  fmt::format("write `let u = {}(...)` above, and use `u`", name.text));
  } else {
    report_.error(
        name.span, "draw",
        "a random draw stands only in a param's default, an initial value, an action or a kernel",
        fmt::format("`param u = {}(...)` would be drawn once for each sample and stay constant through "
                    "the run: that is an uncertain value, and not noise, which `noise w` declares",
                    name.text));
  }
  return false;
}

bool Draws::takes(const Distribution& distribution, ast::Name name, Span span, const Exprs& arguments) {
  if (!report_.count_matches(name, arguments.size(), distribution.arity)) return false;
  return std::ranges::all_of(arguments, [&](const Expr* argument) {
    if (operations_.sized(argument, span, "a random draw") == nullptr) return false;
    const Kind kind = argument->type.kind;
    if (kind == Kind::integer || kind == Kind::real) return true;
    report_.error(
        span, "type", fmt::format("`{}` cannot take `{}`", name.text, to_string(argument->type)),
        kind == Kind::complex ? "draw each part, and join them with `complex(x, y)`" : "`int(c)` is 1 or 0");
    return false;
  });
}

const Expr* Draws::standard(Span span, Draw::Form form, Shape shape) {
  Draw draw{form};
  if (form == Draw::Form::normal) {
    // Few runs need it, so it does not count towards the size of the program.
    const Override own_size(make_.inlined_size, std::size_t{0});
    const Expr* u = make_.reference(make_.variable("", span, Variable::Role::bound, {Kind::real}));
    const Expr* quantile = functions_.call_library("_normal_quantile", span, {u});
    if (quantile == nullptr) return nullptr;
    draw.normal_quantile = std::get<Call>(quantile->node).function;
  }
  return make_.draw(span, draw, std::move(shape));
}

const Expr* Draws::shifted_and_scaled(ast::Name name, Span span, const Exprs& arguments) {
  const bool is_normal = name.text == "normal";
  const Expr* draw = standard(span, is_normal ? Draw::Form::normal : Draw::Form::fraction,
                              arguments[arguments[0]->type.is_scalar() ? 1 : 0]->type.shape);
  return make_.sharing(make_.promote(arguments[0], Kind::real), [&](const Expr* offset) {
    const Expr* scale = is_normal
                            ? arguments[1]
                            : operations_.operate(Operation::subtract, name, span, {arguments[1], offset});
    return operations_.operate(Operation::add, name, span,
                               {offset, operations_.operate(Operation::multiply, name, span, {scale, draw})});
  });
}

// The first `shared` arguments can be used twice.
const Expr* Draws::by_quantile(const Distribution& distribution, Span span, Exprs arguments,
                               std::size_t shared) {
  if (shared < arguments.size()) {
    // An f32 would round a count of trials.
    const bool is_count = distribution.name == "binomial" && shared == 0;
    return make_.sharing(make_.promote(arguments[shared], is_count ? Kind::integer : Kind::real),
                         [&](const Expr* argument) {
                           arguments[shared] = argument;
                           return by_quantile(distribution, span, arguments, shared + 1);
                         });
  }
  Shape shape;
  for (const Expr* argument : arguments) {
    if (!argument->type.is_scalar()) shape = argument->type.shape;
  }
  Exprs at_fraction = {standard(span, Draw::Form::open_fraction, shape)};
  at_fraction.insert(at_fraction.end(), arguments.begin(), arguments.end());
  return if_allowed(
      distribution, span, arguments,
      functions_.call_library(fmt::format("_{}", distribution.name), span, at_fraction, at_fraction.size()));
}

const Expr* Draws::multivariate_normal(const Distribution& distribution, Span span, const Exprs& arguments) {
  const Shape& shape = arguments[0]->type.shape;
  if (shape.size() != 1 || arguments[1]->type.shape != Shape{shape[0], shape[0]}) {
    return report_.error(span, "shape",
                         fmt::format("`multivariate_normal` cannot take `{}` and `{}`",
                                     to_string(arguments[0]->type), to_string(arguments[1]->type)),
                         "give a vector of n means, and a covariance matrix of n by n");
  }
  return make_.sharing(make_.promote(arguments[0], Kind::real), [&](const Expr* mean) {
    return make_.sharing(make_.promote(arguments[1], Kind::real), [&](const Expr* cov) -> const Expr* {
      const Expr* factor = functions_.call_library("_covariance_factor", span, {cov});
      if (factor == nullptr) return nullptr;
      return make_.sharing(factor, [&](const Expr* lower) {
        const Expr* z = standard(span, Draw::Form::normal, shape);
        return if_allowed(distribution, span, {mean, cov, lower},
                          functions_.call_library("_multivariate_normal", span, {z, mean, lower}));
      });
    });
  });
}

const Expr* Draws::if_allowed(const Distribution& distribution, Span span, const Exprs& arguments,
                              const Expr* value) {
  const Expr* is_allowed =
      functions_.call_library(fmt::format("_allows_{}", distribution.name), span, arguments);
  if (is_allowed == nullptr || value == nullptr) return nullptr;
  const std::string requirement(distribution.requirement);
  if (is_allowed->constant_int() == 0 && !folding_.is_lazy())
    return report_.error(span, "draw", requirement, "no value could be drawn from these arguments");
  return make_.demand(span, {is_allowed, nullptr, requirement, value});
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
  if (is_among_statements() && value != nullptr && value->uses.draw) drawing_names_.emplace(name);
}

}  // namespace kernelc::dsl
