#include "dsl/check/scopes/scopes.hpp"

namespace kernelc::dsl {

void Scopes::declare(ast::Name name, const Expr* value, const Variable* derivative) {
  const auto [earlier, is_new] = frame_.levels.back().emplace(name.text, Local{name.span, value, derivative});
  if (!is_new) report_.duplicate(name, earlier->second.span);
}

const Local* Scopes::find_local(std::string_view name) const {
  for (std::size_t i = frame_.levels.size(); i-- > 0;) {
    if (const auto found = frame_.levels[i].find(name); found != frame_.levels[i].end())
      return &found->second;
  }
  return nullptr;
}

std::vector<std::string> Scopes::names() const {
  std::vector<std::string> known = constants_.names(horizon());
  for (const auto& level : frame_.levels) {
    for (const auto& [name, local] : level) known.emplace_back(name);
  }
  return known;
}

}  // namespace kernelc::dsl
