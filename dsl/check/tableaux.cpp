#include <algorithm>
#include <cmath>
#include <limits>

#include "dsl/check/checker.hpp"
#include "dsl/limits.hpp"

namespace kernelc::dsl {
namespace {

template <class Visit>
void each_coefficient(Tableau& tableau, Visit visit) {
  for (Coefficients& row : tableau.a) std::ranges::for_each(row, visit);
  std::ranges::for_each(tableau.solution.b, visit);
  if (tableau.embedded) std::ranges::for_each(tableau.embedded->b, visit);
  if (tableau.low) std::ranges::for_each(tableau.low->b, visit);
  if (tableau.dense) {
    for (Coefficients& row : tableau.dense->a) std::ranges::for_each(row, visit);
    for (Coefficients& row : tableau.dense->b) std::ranges::for_each(row, visit);
  }
  if (!tableau.rosenbrock) return;
  visit(tableau.rosenbrock->gamma);
  for (Coefficients& row : tableau.rosenbrock->coupling) std::ranges::for_each(row, visit);
}

/// How a table's decimals were rounded: to so many significant digits, or to so many places.
struct Rounding {
  int digits = 0;
  double last_place = 1;

  void observe(const Number& number) {
    digits = std::max(digits, number.digits);
    if (number.digits > 0) last_place = std::min(last_place, number.radius);
  }

  // A decimal is known to its last digit, with two exceptions. A short one in a table of long ones has only
  // lost its trailing zeros. And one that was printed from a double carries the rounding of the arithmetic
  // that found it, however many digits it has.
  void settle(Number& number) const {
    constexpr int short_digits = 10;
    constexpr double double_error = 4 * std::numeric_limits<double>::epsilon();
    if (number.digits == 0) return;
    const double size = std::abs(number.to_f64());
    if (number.digits < short_digits)
      number.radius = std::min(number.radius, std::max(last_place, size * std::pow(10.0, 1 - digits)));
    if (std::isfinite(size) && abs(abs(number.value) - size) <= number.radius)
      number.radius = std::max(number.radius, double_error * size);
  }
};

bool is_zero(const Number& number) { return may_be_equal(number, Number()); }

Number sum(const Coefficients& row) {
  Number total;
  for (const Number& entry : row) total = total + entry;
  return total;
}

/// How far into the step a combination of the stages reaches.
Number reach(const Coefficients& row, const Tableau& tableau) {
  return sum(tableau.rosenbrock ? untransformed(row, *tableau.rosenbrock) : row);
}

// Rounded rows sum to 0 or 1 only nearly, and a stage that belongs at an end of the step must not fall past
// it.
Number snapped(const Number& number) {
  if (is_zero(number)) return {};
  return is_zero(number - Number(1)) ? Number(1) : number;
}

void derive_times(Tableau& tableau) {
  if (tableau.dense) {
    for (const Coefficients& row : tableau.dense->a) tableau.dense->c.push_back(snapped(sum(row)));
  }
  for (const Coefficients& row : tableau.a) {
    tableau.c.push_back(snapped(reach(row, tableau)));
    if (!tableau.rosenbrock) continue;
    Coefficients this_stage(row.size());
    this_stage.emplace_back(1);
    tableau.rosenbrock->drift.push_back(snapped(reach(this_stage, tableau)));
  }
}

bool is_first_same_as_last(const Tableau& tableau) {
  const Coefficients& b = tableau.solution.b;
  return b.size() > 1 && b.back().value == 0 && may_be_equal(tableau.a.back(), b);
}

// Where the derivative depends on time alone, stages at one time are equal, so their error weights add up.
bool is_blind_to_quadrature(const Tableau& tableau) {
  return std::ranges::all_of(tableau.c, [&](const Number& time) {
    Number weight;
    for (std::size_t i = 0; i < tableau.c.size(); ++i) {
      if (is_zero(tableau.c[i] - time)) weight = weight + tableau.solution.b[i] - tableau.embedded->b[i];
    }
    return is_zero(weight);
  });
}

}  // namespace

const Tableau* Checker::proved_tableau(TableauItem& item) {
  if (!item.proved) {
    const Override outside(context_, {.horizon = item.horizon});
    item.proved = check_tableau(*item.syntax);
  }
  return *item.proved;
}

const Tableau* Checker::check_tableau(const ast::Tableau& syntax) {
  const Settings settings =
      gather(syntax.settings, {"order", "embedded_order", "a", "b", "b_hat", "c", "low_order", "b_low",
                               "low_weight", "gamma", "coupling", "dense_order", "a_dense", "b_dense"});
  if (context_.failed) return nullptr;
  const auto needs = [&](std::string_view present, std::string_view key) {
    if (settings.contains(key) || !(present.empty() || settings.contains(present))) return;
    error(present.empty() ? syntax.name.span : settings.at(present)->key.span, "missing-key",
          fmt::format("`{}` needs `{}`", present.empty() ? syntax.name.text : present, key),
          fmt::format("add `{} = ...`", key));
  };
  needs("", "order");
  needs("", "b");
  needs("b_hat", "embedded_order");
  needs("embedded_order", "b_hat");
  for (const std::string_view key : {"b_hat", "low_order", "low_weight"}) needs("b_low", key);
  for (const std::string_view key : {"low_order", "low_weight"}) needs(key, "b_low");
  needs("gamma", "coupling");
  needs("coupling", "gamma");
  needs("b_dense", "dense_order");
  for (const std::string_view key : {"dense_order", "a_dense"}) needs(key, "b_dense");
  if (context_.failed) return nullptr;

  Tableau tableau{.name = std::string(syntax.name.text), .a = {{}}};
  if (settings.contains("a")) check_stage_rows(settings.at("a")->value, tableau);
  const std::optional stages = context_.failed ? std::nullopt : std::optional(tableau.a.size());
  tableau.solution = check_weights(settings, "b", "order", stages).value_or(Weights{});
  tableau.embedded = check_weights(settings, "b_hat", "embedded_order", stages);
  tableau.low = check_weights(settings, "b_low", "low_order", stages);
  if (stages && settings.contains("gamma")) check_rosenbrock(settings, tableau);
  if (stages && settings.contains("b_dense")) check_dense_output(settings, tableau);
  if (context_.failed) return nullptr;

  Rounding rounding;
  each_coefficient(tableau, [&](const Number& number) { rounding.observe(number); });
  each_coefficient(tableau, [&](Number& number) { rounding.settle(number); });
  derive_times(tableau);
  if (settings.contains("c")) check_nodes(settings.at("c")->value, tableau);
  prove(tableau, tableau.solution, *settings.at("b"));
  if (tableau.embedded) check_estimates(settings, tableau);
  if (tableau.dense && !context_.failed) prove_dense_output(tableau, *settings.at("b_dense"));
  tableau.first_same_as_last = !tableau.rosenbrock && is_first_same_as_last(tableau);
  return context_.failed ? nullptr : &program_.tableaux.emplace_back(std::move(tableau));
}

std::optional<Coefficients> Checker::check_row(const ast::Expr* syntax, std::string_view what,
                                               std::optional<std::size_t> length) {
  const Expr* row = check_eagerly(syntax);
  if (row == nullptr) return std::nullopt;
  if (row->type.shape.size() != 1 || row->type.kind == Kind::boolean ||
      (length && std::cmp_not_equal(row->type.size(), *length))) {
    error(syntax->span, "shape",
          fmt::format("{} needs {} number{}, but this is `{}`", what,
                      length ? std::to_string(*length) : "a row of", length == 1U ? "" : "s",
                      to_string(row->type)),
          "a matrix starts at the second stage, with one entry, and grows by one a row; weights have one "
          "entry for each stage");
    return std::nullopt;
  }
  if (row->constant() != nullptr) return row->constant()->elements;
  error(syntax->span, "not-constant", "a tableau's coefficients must be known exactly",
        "make them of numbers, `const`s, `+ - * /`, whole powers and `sqrt`");
  return std::nullopt;
}

void Checker::check_stage_rows(const ast::Expr* syntax, Tableau& tableau) {
  const auto* rows = std::get_if<ast::List>(&syntax->node);
  if (rows == nullptr) {
    error(syntax->span, "shape", "`a` is a list of rows", "as in `a = [[1/2], [0, 3/4]]`");
    return;
  }
  if (std::ssize(rows->items) >= limits::tableau_stages) {
    error(syntax->span, "limit", fmt::format("a tableau has at most {} stages", limits::tableau_stages),
          "take a shorter method");
    return;
  }
  for (const ast::Expr* row : rows->items) {
    const std::size_t length = tableau.a.size();
    tableau.a.push_back(
        check_row(row, fmt::format("row {} of `a`", length), length).value_or(Coefficients{}));
  }
}

std::optional<Weights> Checker::check_weights(const Settings& settings, std::string_view b_key,
                                              std::string_view order_key, std::optional<std::size_t> stages) {
  if (!settings.contains(b_key)) return std::nullopt;
  const std::optional<Coefficients> b =
      check_row(settings.at(b_key)->value, fmt::format("`{}`", b_key), stages);
  const int order = check_order(settings.at(order_key)->value);
  return b ? std::optional(Weights{*b, order}) : std::nullopt;
}

int Checker::check_order(const ast::Expr* syntax) {
  const std::optional<std::int64_t> order =
      require_constant(check_int(syntax, "an order"), syntax->span, "an order");
  if (order && (*order < 1 || *order > limits::tableau_order)) {
    error(syntax->span, "limit", fmt::format("an order is from 1 to {}", limits::tableau_order),
          "state the order that the weights reach");
  }
  return static_cast<int>(order.value_or(0));
}

void Checker::check_nodes(const ast::Expr* syntax, const Tableau& tableau) {
  const std::optional<Coefficients> c = check_row(syntax, "`c`", tableau.c.size());
  for (std::size_t i = 0; c && i < c->size(); ++i) {
    if (is_zero((*c)[i] - reach(tableau.a[i], tableau))) continue;
    error(syntax->span, "order",
          fmt::format(
              "`c[{}]` is {}, but {} {}", i, (*c)[i].to_f64(),
              tableau.rosenbrock ? "`a`, `coupling` and `gamma` put that stage at" : "its row of `a` sums to",
              tableau.c[i].to_f64()),
          "one of them is mistyped; `c` may be left out");
    return;
  }
}

void Checker::check_estimates(const Settings& settings, Tableau& tableau) {
  prove(tableau, *tableau.embedded, *settings.at("b_hat"));
  if (may_be_equal(tableau.embedded->b, tableau.solution.b)) {
    error(settings.at("b_hat")->key.span, "order", "`b_hat` equals `b`, so the error estimate is always 0",
          "give the weights of the embedded method");
  }
  tableau.blind_to_quadrature = !tableau.rosenbrock && is_blind_to_quadrature(tableau);
  if (!tableau.low) return;

  prove(tableau, *tableau.low, *settings.at("b_low"));
  if (tableau.low->order >= tableau.embedded->order || tableau.estimate_order() > tableau.solution.order) {
    error(settings.at("low_order")->value->span, "order", "these orders do not make a sound error estimate",
          "`low_order` is below `embedded_order`, and 2 * embedded_order - low_order is at most `order`");
  }
  const ast::Expr* syntax = settings.at("low_weight")->value;
  const Expr* weight = convert(check_eagerly(syntax), {}, syntax->span, "`low_weight`");
  if (weight != nullptr && weight->constant() != nullptr) {
    tableau.low_weight = weight->constant()->elements[0];
  } else if (weight != nullptr) {
    error(syntax->span, "not-constant", "`low_weight` must be known exactly", "write it as a number");
  }
}

void Checker::report_proof(const Tableau& tableau, const OrderProof& proof, int order,
                           const ast::Setting& setting) {
  // The default `rtol`.
  constexpr double harmless_residual = 1e-6;
  if (proof.order_reached == order) {
    if (proof.residual <= harmless_residual) return;
    return warn(setting.key.span, "rounded-tableau",
                fmt::format("`{}` of `{}` meets its order conditions only to {:.1g}", setting.key.text,
                            tableau.name, proof.residual),
                "results may be off by as much, at any step size; write fractions, or more digits");
  }
  std::string hint = fmt::format("look for a mistyped coefficient in `a` or `{}`", setting.key.text);
  if (proof.order_reached == 0) {
    hint = setting.key.text == "b_dense"
               ? "each row starts with the coefficient of theta, and the rows must sum to theta"
               : "the weights must sum to 1";
  }
  if (tableau.rosenbrock) {
    hint = fmt::format(
        "look for a mistyped coefficient in `gamma`, `a`, `coupling` or `{}`; they must be in the "
        "transformed form of docs/methods.md",
        setting.key.text);
  }
  error(setting.key.span, "order",
        fmt::format("`{}` of `{}` reaches order {}, not {}: a condition of order {} is off by {:.2g}",
                    setting.key.text, tableau.name, proof.order_reached, order, proof.order_reached + 1,
                    proof.residual),
        hint);
}

}  // namespace kernelc::dsl
