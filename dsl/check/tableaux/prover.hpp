#pragma once

#include "dsl/check/reporter.hpp"
#include "dsl/check/tableaux/reader.hpp"
#include "dsl/order_conditions.hpp"

namespace kernelc::dsl {

/// Proves that a tableau reaches the orders that it states, and derives what the steppers need to know of it.
class TableauProver {
 public:
  TableauProver(Reporter& report, TableauReader& reader) : report_(report), reader_(reader) {}

  /// Reports what does not hold.
  void prove(const Settings& settings, Tableau& tableau);

 private:
  void check_nodes(const ast::Expr* syntax, const Tableau& tableau);
  void prove_weights(const Tableau& tableau, const Weights& weights, const ast::Setting& setting);
  void prove_estimates(const Settings& settings, Tableau& tableau);
  void prove_dense_output(const Tableau& tableau, const ast::Setting& setting);
  void report_proof(const Tableau& tableau, const OrderProof& proof, int order, const ast::Setting& setting);

  Reporter& report_;
  TableauReader& reader_;
};

}  // namespace kernelc::dsl
