#include "dsl/check/tableaux/prover.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "dsl/order_conditions.hpp"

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

void TableauProver::prove(const Settings& settings, Tableau& tableau) {
  const Reporter::Mark start = report_.mark();
  Rounding rounding;
  each_coefficient(tableau, [&](const Number& number) { rounding.observe(number); });
  each_coefficient(tableau, [&](Number& number) { rounding.settle(number); });
  derive_times(tableau);
  if (settings.contains("c")) check_nodes(settings.at("c")->value, tableau);
  prove_weights(tableau, tableau.solution, *settings.at("b"));
  if (tableau.embedded) prove_estimates(settings, tableau);
  if (tableau.dense && !report_.has_failed_since(start)) prove_dense_output(tableau, *settings.at("b_dense"));
  tableau.first_same_as_last = !tableau.rosenbrock && is_first_same_as_last(tableau);
}

void TableauProver::check_nodes(const ast::Expr* syntax, const Tableau& tableau) {
  const std::optional<Coefficients> c = reader_.read_row(syntax, "`c`", tableau.c.size());
  for (std::size_t i = 0; c && i < c->size(); ++i) {
    if (is_zero((*c)[i] - reach(tableau.a[i], tableau))) continue;
    report_.error(syntax->span, "order",
                  fmt::format("`c[{}]` is {}, but {} {}", i, (*c)[i].to_f64(),
                              tableau.rosenbrock ? "`a`, `coupling` and `gamma` put that stage at"
                                                 : "its row of `a` sums to",
                              tableau.c[i].to_f64()),
                  "one of them is mistyped; `c` may be left out");
    return;
  }
}

void TableauProver::prove_weights(const Tableau& tableau, const Weights& weights,
                                  const ast::Setting& setting) {
  report_proof(tableau, prove_order(tableau, weights), weights.order, setting);
}

void TableauProver::prove_estimates(const Settings& settings, Tableau& tableau) {
  prove_weights(tableau, *tableau.embedded, *settings.at("b_hat"));
  if (may_be_equal(tableau.embedded->b, tableau.solution.b)) {
    report_.error(settings.at("b_hat")->key.span, "order",
                  "`b_hat` equals `b`, so the error estimate is always 0",
                  "give the weights of the embedded method");
  }
  tableau.blind_to_quadrature = !tableau.rosenbrock && is_blind_to_quadrature(tableau);
  if (!tableau.low) return;

  prove_weights(tableau, *tableau.low, *settings.at("b_low"));
  if (tableau.low->order >= tableau.embedded->order || tableau.estimate_order() > tableau.solution.order) {
    report_.error(
        settings.at("low_order")->value->span, "order", "these orders do not make a sound error estimate",
        "`low_order` is below `embedded_order`, and 2 * embedded_order - low_order is at most `order`");
  }
  reader_.read_low_weight(settings, tableau);
}

void TableauProver::prove_dense_output(const Tableau& tableau, const ast::Setting& setting) {
  const DenseOutput& dense = *tableau.dense;
  for (std::size_t stage = 0; stage < dense.b.size(); ++stage) {
    const Number at_end = std::accumulate(dense.b[stage].begin(), dense.b[stage].end(), Number());
    const Number wanted = stage < tableau.a.size() ? tableau.solution.b[stage] : Number();
    if (may_be_equal(at_end, wanted)) continue;
    report_.error(setting.key.span, "order",
                  fmt::format("row {} of `b_dense` sums to {}, but that stage's weight in `b` is {}",
                              stage + 1, at_end.to_f64(), wanted.to_f64()),
                  "at theta = 1, dense output must give the step's own result");
    return;
  }
  report_proof(tableau, prove_order(tableau, dense), dense.order, setting);
}

void TableauProver::report_proof(const Tableau& tableau, const OrderProof& proof, int order,
                                 const ast::Setting& setting) {
  // The default `rtol`.
  constexpr double harmless_residual = 1e-6;
  if (proof.order_reached == order) {
    if (proof.residual <= harmless_residual) return;
    return report_.warn(setting.key.span, "rounded-tableau",
                        fmt::format("`{}` of `{}` meets its order conditions only to {:.1g}",
                                    setting.key.text, tableau.name, proof.residual),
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
  report_.error(setting.key.span, "order",
                fmt::format("`{}` of `{}` reaches order {}, not {}: a condition of order {} is off by {:.2g}",
                            setting.key.text, tableau.name, proof.order_reached, order,
                            proof.order_reached + 1, proof.residual),
                hint);
}

}  // namespace kernelc::dsl
