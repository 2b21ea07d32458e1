#include <numeric>

#include "dsl/check/checker.hpp"
#include "dsl/limits.hpp"

namespace kernelc::dsl {

void Checker::check_dense_output(const Settings& settings, Tableau& tableau) {
  DenseOutput& dense = tableau.dense.emplace();
  dense.order = check_order(settings.at("dense_order")->value);

  if (settings.contains("a_dense")) {
    const ast::Expr* syntax = settings.at("a_dense")->value;
    const auto* rows = std::get_if<ast::List>(&syntax->node);
    if (tableau.rosenbrock) {
      error(syntax->span, "shape", "a Rosenbrock method's dense output has no stages of its own",
            "leave out `a_dense`");
      return;
    }
    if (rows == nullptr) {
      error(syntax->span, "shape", "`a_dense` is a list of rows", "they continue those of `a`");
      return;
    }
    if (std::ssize(tableau.a) + std::ssize(rows->items) > limits::tableau_stages) {
      error(syntax->span, "limit", fmt::format("a tableau has at most {} stages", limits::tableau_stages),
            "those of `a_dense` count too");
      return;
    }
    for (const ast::Expr* row : rows->items) {
      dense.a.push_back(check_row(row, fmt::format("row {} of `a_dense`", dense.a.size() + 1),
                                  tableau.a.size() + dense.a.size())
                            .value_or(Coefficients{}));
    }
  }

  const ast::Expr* syntax = settings.at("b_dense")->value;
  const auto* rows = std::get_if<ast::List>(&syntax->node);
  const std::size_t stages = tableau.a.size() + dense.a.size();
  if (rows == nullptr || rows->items.size() != stages) {
    error(
        syntax->span, "shape",
        fmt::format("`b_dense` needs a list of {} row{}, one for each stage", stages, stages == 1 ? "" : "s"),
        "a row has the coefficients of theta, theta^2 and so on, where theta is the fraction of the step");
    return;
  }
  for (const ast::Expr* row : rows->items) {
    dense.b.push_back(check_row(row, fmt::format("row {} of `b_dense`", dense.b.size() + 1), std::nullopt)
                          .value_or(Coefficients{}));
    if (std::ssize(dense.b.back()) > limits::dense_degree) {
      error(row->span, "limit",
            fmt::format("a dense weight has a degree of at most {}", limits::dense_degree),
            "leave out the zeros at its end");
    }
  }
}

void Checker::prove_dense_output(const Tableau& tableau, const ast::Setting& setting) {
  const DenseOutput& dense = *tableau.dense;
  for (std::size_t stage = 0; stage < dense.b.size(); ++stage) {
    const Number at_end = std::accumulate(dense.b[stage].begin(), dense.b[stage].end(), Number());
    const Number wanted = stage < tableau.a.size() ? tableau.solution.b[stage] : Number();
    if (may_be_equal(at_end, wanted)) continue;
    error(setting.key.span, "order",
          fmt::format("row {} of `b_dense` sums to {}, but that stage's weight in `b` is {}", stage + 1,
                      at_end.to_f64(), wanted.to_f64()),
          "at theta = 1, dense output must give the step's own result");
    return;
  }
  report_proof(tableau, prove_order(tableau, dense), dense.order, setting);
}

}  // namespace kernelc::dsl
