#include "dsl/check/tableaux/reader.hpp"

#include <fmt/format.h>

#include "dsl/limits.hpp"

namespace kernelc::dsl {

std::optional<Tableau> TableauReader::read(ast::Name name, const Settings& settings) {
  const Reporter::Mark start = report_.mark();
  require_keys(name, settings);
  if (report_.has_failed_since(start)) return std::nullopt;

  Tableau tableau{.name = std::string(name.text), .a = {{}}};
  if (settings.contains("a")) read_stage_rows(settings.at("a")->value, tableau);
  const std::optional stages =
      report_.has_failed_since(start) ? std::nullopt : std::optional(tableau.a.size());
  tableau.solution = read_weights(settings, "b", "order", stages).value_or(Weights{});
  tableau.embedded = read_weights(settings, "b_hat", "embedded_order", stages);
  tableau.low = read_weights(settings, "b_low", "low_order", stages);
  if (stages && settings.contains("gamma")) read_rosenbrock(settings, tableau);
  if (stages && settings.contains("b_dense")) read_dense_output(settings, tableau);
  if (report_.has_failed_since(start)) return std::nullopt;
  return tableau;
}

void TableauReader::require_keys(ast::Name name, const Settings& settings) {
  const auto needs = [&](std::string_view present, std::string_view key) {
    if (settings.contains(key) || !(present.empty() || settings.contains(present))) return;
    report_.error(present.empty() ? name.span : settings.at(present)->key.span, "missing-key",
                  fmt::format("`{}` needs `{}`", present.empty() ? name.text : present, key),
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
}

std::optional<Coefficients> TableauReader::read_row(const ast::Expr* syntax, std::string_view what,
                                                    std::optional<std::size_t> length) {
  const Expr* row = expressions_.check_eagerly(syntax);
  if (row == nullptr) return std::nullopt;
  if (row->type.shape.size() != 1 || row->type.kind == Kind::boolean ||
      (length && std::cmp_not_equal(row->type.size(), *length))) {
    report_.error(
        syntax->span, "shape",
        fmt::format("{} needs {} number{}, but this is `{}`", what,
                    length ? std::to_string(*length) : "a row of", length == 1U ? "" : "s",
                    to_string(row->type)),
        "a matrix starts at the second stage, with one entry, and grows by one a row; weights have one "
        "entry for each stage");
    return std::nullopt;
  }
  if (row->constant() != nullptr) return row->constant()->elements;
  report_.error(syntax->span, "not-constant", "a tableau's coefficients must be known exactly",
                "make them of numbers, `const`s, `+ - * /`, whole powers and `sqrt`");
  return std::nullopt;
}

void TableauReader::read_stage_rows(const ast::Expr* syntax, Tableau& tableau) {
  const auto* rows = std::get_if<ast::List>(&syntax->node);
  if (rows == nullptr) {
    report_.error(syntax->span, "shape", "`a` is a list of rows", "as in `a = [[1/2], [0, 3/4]]`");
    return;
  }
  if (std::ssize(rows->items) >= limits::tableau_stages) {
    report_.error(syntax->span, "limit",
                  fmt::format("a tableau has at most {} stages", limits::tableau_stages),
                  "take a shorter method");
    return;
  }
  for (const ast::Expr* row : rows->items) {
    const std::size_t length = tableau.a.size();
    tableau.a.push_back(read_row(row, fmt::format("row {} of `a`", length), length).value_or(Coefficients{}));
  }
}

std::optional<Weights> TableauReader::read_weights(const Settings& settings, std::string_view b_key,
                                                   std::string_view order_key,
                                                   std::optional<std::size_t> stages) {
  if (!settings.contains(b_key)) return std::nullopt;
  const std::optional<Coefficients> b =
      read_row(settings.at(b_key)->value, fmt::format("`{}`", b_key), stages);
  const int order = read_order(settings.at(order_key)->value);
  return b ? std::optional(Weights{*b, order}) : std::nullopt;
}

int TableauReader::read_order(const ast::Expr* syntax) {
  const std::optional<std::int64_t> order =
      folding_.require_constant(expressions_.check_int(syntax, "an order"), syntax->span, "an order");
  if (order && (*order < 1 || *order > limits::tableau_order)) {
    report_.error(syntax->span, "limit", fmt::format("an order is from 1 to {}", limits::tableau_order),
                  "state the order that the weights reach");
  }
  return static_cast<int>(order.value_or(0));
}

void TableauReader::read_low_weight(const Settings& settings, Tableau& tableau) {
  const ast::Expr* syntax = settings.at("low_weight")->value;
  const Expr* weight =
      operations_.convert(expressions_.check_eagerly(syntax), {}, syntax->span, "`low_weight`");
  if (weight != nullptr && weight->constant() != nullptr) {
    tableau.low_weight = weight->constant()->elements[0];
  } else if (weight != nullptr) {
    report_.error(syntax->span, "not-constant", "`low_weight` must be known exactly", "write it as a number");
  }
}

void TableauReader::read_rosenbrock(const Settings& settings, Tableau& tableau) {
  Rosenbrock& method = tableau.rosenbrock.emplace(Rosenbrock{.coupling = {{}}});

  const ast::Expr* syntax = settings.at("gamma")->value;
  const Expr* gamma = operations_.convert(expressions_.check_eagerly(syntax), {}, syntax->span, "`gamma`");
  if (gamma != nullptr && gamma->constant() == nullptr) {
    report_.error(syntax->span, "not-constant", "`gamma` must be known exactly",
                  "make it of numbers, `const`s, `+ - * /`, whole powers and `sqrt`");
  } else if (gamma != nullptr) {
    method.gamma = gamma->constant()->elements[0];
    if (method.gamma.value <= 0) {
      report_.error(syntax->span, "order", "`gamma` must be positive",
                    "for an explicit method, leave out `gamma` and `coupling`");
    }
  }

  syntax = settings.at("coupling")->value;
  const auto* rows = std::get_if<ast::List>(&syntax->node);
  const std::size_t count = tableau.a.size() - 1;
  if (rows == nullptr || rows->items.size() != count) {
    report_.error(syntax->span, "shape",
                  fmt::format("`coupling` needs a list of {} row{}, like `a`", count, count == 1 ? "" : "s"),
                  "it starts at the second stage, and leaves out the diagonal");
    return;
  }
  for (const ast::Expr* row : rows->items) {
    const std::size_t length = method.coupling.size();
    method.coupling.push_back(
        read_row(row, fmt::format("row {} of `coupling`", length), length).value_or(Coefficients{}));
  }
}

void TableauReader::read_dense_output(const Settings& settings, Tableau& tableau) {
  DenseOutput& dense = tableau.dense.emplace();
  dense.order = read_order(settings.at("dense_order")->value);

  if (settings.contains("a_dense")) {
    const ast::Expr* syntax = settings.at("a_dense")->value;
    const auto* rows = std::get_if<ast::List>(&syntax->node);
    if (tableau.rosenbrock) {
      report_.error(syntax->span, "shape", "a Rosenbrock method's dense output has no stages of its own",
                    "leave out `a_dense`");
      return;
    }
    if (rows == nullptr) {
      report_.error(syntax->span, "shape", "`a_dense` is a list of rows", "they continue those of `a`");
      return;
    }
    if (std::ssize(tableau.a) + std::ssize(rows->items) > limits::tableau_stages) {
      report_.error(syntax->span, "limit",
                    fmt::format("a tableau has at most {} stages", limits::tableau_stages),
                    "those of `a_dense` count too");
      return;
    }
    for (const ast::Expr* row : rows->items) {
      dense.a.push_back(read_row(row, fmt::format("row {} of `a_dense`", dense.a.size() + 1),
                                 tableau.a.size() + dense.a.size())
                            .value_or(Coefficients{}));
    }
  }

  const ast::Expr* syntax = settings.at("b_dense")->value;
  const auto* rows = std::get_if<ast::List>(&syntax->node);
  const std::size_t stages = tableau.a.size() + dense.a.size();
  if (rows == nullptr || rows->items.size() != stages) {
    report_.error(
        syntax->span, "shape",
        fmt::format("`b_dense` needs a list of {} row{}, one for each stage", stages, stages == 1 ? "" : "s"),
        "a row has the coefficients of theta, theta^2 and so on, where theta is the fraction of the step");
    return;
  }
  for (const ast::Expr* row : rows->items) {
    dense.b.push_back(read_row(row, fmt::format("row {} of `b_dense`", dense.b.size() + 1), std::nullopt)
                          .value_or(Coefficients{}));
    if (std::ssize(dense.b.back()) > limits::dense_degree) {
      report_.error(row->span, "limit",
                    fmt::format("a dense weight has a degree of at most {}", limits::dense_degree),
                    "leave out the zeros at its end");
    }
  }
}

}  // namespace kernelc::dsl
