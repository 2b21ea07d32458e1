#pragma once

#include <map>

#include "dsl/check/reporter.hpp"
#include "dsl/check/scopes/scopes.hpp"
#include "dsl/check/tableaux/prover.hpp"
#include "dsl/check/tableaux/reader.hpp"
#include "dsl/source.hpp"

namespace kernelc::dsl {

struct TableauItem {
  const ast::Tableau* syntax;
  Horizon horizon;
};

/// The tableaux of all files. A user's is proved where it stands, and the library's when a model first names
/// it.
class Tableaux {
 public:
  Tableaux(const Sources& sources, Reporter& report, Scopes& scopes, TableauReader& reader,
           std::deque<Tableau>& store)
      : report_(report),
        scopes_(scopes),
        reader_(reader),
        prover_(report, reader),
        store_(store),
        items_(sources, report) {}

  void declare(const ast::Tableau& syntax, Horizon horizon);
  [[nodiscard]] const Namespace<TableauItem>& items() const { return items_; }
  /// Null if it has an error.
  const Tableau* proved(const TableauItem& item);

 private:
  const Tableau* prove(const TableauItem& item);

  Reporter& report_;
  Scopes& scopes_;
  TableauReader& reader_;
  TableauProver prover_;
  std::deque<Tableau>& store_;
  Namespace<TableauItem> items_;
  std::map<const ast::Tableau*, const Tableau*> proved_;
};

}  // namespace kernelc::dsl
