#include "dsl/check/tableaux/tableaux.hpp"

namespace kernelc::dsl {

void Tableaux::declare(const ast::Tableau& syntax, Horizon horizon) {
  const TableauItem item{&syntax, horizon};
  if (!horizon.is_library) proved(item);
  items_.declare(syntax.name, horizon, item);
}

const Tableau* Tableaux::proved(const TableauItem& item) {
  const auto [entry, is_new] = proved_.try_emplace(item.syntax);
  if (is_new) entry->second = prove(item);
  return entry->second;
}

const Tableau* Tableaux::prove(const TableauItem& item) {
  const auto outside = scopes_.enter({BodyKind::tableau, item.horizon});
  const Reporter::Mark start = report_.mark();
  const Settings settings = gather(item.syntax->settings,
                                   {"order", "embedded_order", "a", "b", "b_hat", "c", "low_order", "b_low",
                                    "low_weight", "gamma", "coupling", "dense_order", "a_dense", "b_dense"},
                                   report_);
  if (report_.has_failed_since(start)) return nullptr;
  std::optional<Tableau> tableau = reader_.read(item.syntax->name, settings);
  if (!tableau) return nullptr;
  prover_.prove(settings, *tableau);
  return report_.has_failed_since(start) ? nullptr : &store_.emplace_back(std::move(*tableau));
}

}  // namespace kernelc::dsl
