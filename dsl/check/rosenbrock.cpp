#include "dsl/check/checker.hpp"

namespace kernelc::dsl {

void Checker::check_rosenbrock(const Settings& settings, Tableau& tableau) {
  Rosenbrock& method = tableau.rosenbrock.emplace(Rosenbrock{.coupling = {{}}});

  const ast::Expr* syntax = settings.at("gamma")->value;
  const Expr* gamma = convert(check_eagerly(syntax), {}, syntax->span, "`gamma`");
  if (gamma != nullptr && gamma->constant() == nullptr) {
    error(syntax->span, "not-constant", "`gamma` must be known exactly",
          "make it of numbers, `const`s, `+ - * /`, whole powers and `sqrt`");
  } else if (gamma != nullptr) {
    method.gamma = gamma->constant()->elements[0];
    if (method.gamma.value <= 0) {
      error(syntax->span, "order", "`gamma` must be positive",
            "for an explicit method, leave out `gamma` and `coupling`");
    }
  }

  syntax = settings.at("coupling")->value;
  const auto* rows = std::get_if<ast::List>(&syntax->node);
  const std::size_t count = tableau.a.size() - 1;
  if (rows == nullptr || rows->items.size() != count) {
    error(syntax->span, "shape",
          fmt::format("`coupling` needs a list of {} row{}, like `a`", count, count == 1 ? "" : "s"),
          "it starts at the second stage, and leaves out the diagonal");
    return;
  }
  for (const ast::Expr* row : rows->items) {
    const std::size_t length = method.coupling.size();
    method.coupling.push_back(
        check_row(row, fmt::format("row {} of `coupling`", length), length).value_or(Coefficients{}));
  }
}

}  // namespace kernelc::dsl
