#pragma once

#include "dsl/check/expressions/expressions.hpp"
#include "dsl/check/folding.hpp"
#include "dsl/check/reporter.hpp"
#include "dsl/check/settings.hpp"
#include "dsl/check/values/operations.hpp"

namespace kernelc::dsl {

/// Reads a tableau's keys as exact numbers, and checks that their shapes fit together.
class TableauReader {
 public:
  TableauReader(Reporter& report, Folding& folding, Operations& operations, Expressions& expressions)
      : report_(report), folding_(folding), operations_(operations), expressions_(expressions) {}

  /// None once an error is reported. It leaves out `c` and `low_weight`, which are read with their proofs.
  std::optional<Tableau> read(ast::Name name, const Settings& settings);
  /// `what` names it for a message. It may have any length if none is given.
  std::optional<Coefficients> read_row(const ast::Expr* syntax, std::string_view what,
                                       std::optional<std::size_t> length);
  void read_low_weight(const Settings& settings, Tableau& tableau);

 private:
  void require_keys(ast::Name name, const Settings& settings);
  void read_stage_rows(const ast::Expr* syntax, Tableau& tableau);
  std::optional<Weights> read_weights(const Settings& settings, std::string_view b_key,
                                      std::string_view order_key, std::optional<std::size_t> stages);
  int read_order(const ast::Expr* syntax);
  void read_rosenbrock(const Settings& settings, Tableau& tableau);
  void read_dense_output(const Settings& settings, Tableau& tableau);

  Reporter& report_;
  Folding& folding_;
  Operations& operations_;
  Expressions& expressions_;
};

}  // namespace kernelc::dsl
