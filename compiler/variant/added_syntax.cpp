#include "compiler/variant/added_syntax.hpp"

#include <algorithm>
#include <set>

#include "compiler/variant/kept_outputs.hpp"
#include "dsl/words.hpp"

namespace kernelc::variant {
namespace {

namespace ast = dsl::ast;

template <class Block>
struct UnitSyntax {
  Block* body;
  bool is_kernel;
  bool is_imported;
};

// An imported file's models and kernels can be named, but the file's own come first.
template <class Files>
auto find_unit(Files& files, std::string_view name) {
  using Unit = UnitSyntax<std::conditional_t<std::is_const_v<Files>, const ast::Block, ast::Block>>;
  std::vector<Unit> units;
  for (auto& file : files) {
    const auto consider = [&](auto* unit, bool is_kernel) {
      if (unit != nullptr && (name.empty() || unit->name.text == name))
        units.push_back({&unit->body, is_kernel, file.id != 0});
    };
    for (auto& item : file.items) {
      consider(std::get_if<ast::Model>(&item), false);
      consider(std::get_if<ast::Kernel>(&item), true);
    }
  }
  if (!std::ranges::all_of(units, &Unit::is_imported))
    std::erase_if(units, [](const Unit& unit) { return unit.is_imported; });
  return units.size() == 1 ? std::optional(units[0]) : std::nullopt;
}

}  // namespace

KeepableNames keepable_names(const dsl::Files& files, std::string_view name) {
  KeepableNames names;
  const auto unit = find_unit(files, name);
  if (!unit) return names;
  for (const ast::Stmt& statement : *unit->body) {
    const auto* declaration = std::get_if<ast::Declaration>(&statement.node);
    if (declaration == nullptr) continue;
    const std::string_view keyword = declaration->keyword.text;
    const std::string_view own = declaration->binding.name.text;
    if (keyword == "let" || (keyword == "var" && unit->is_kernel)) {
      names.lets.emplace_back(own);
    } else if (keyword == "state" || keyword == "var" || dsl::input_name(own) != own) {
      // A `let` that has an initial value is kept as a state is.
      names.states_and_vars.emplace_back(dsl::input_name(own));
    }
  }
  return names;
}

void AddedSyntax::add_kept_outputs(dsl::Files& files, std::string_view name,
                                   const std::vector<std::string>& kept) {
  const auto unit = find_unit(files, name);
  if (!unit) return;
  const std::set<std::string_view> wanted(kept.begin(), kept.end());
  ast::Block outputs;
  for (const ast::Stmt& statement : *unit->body) {
    const auto* declaration = std::get_if<ast::Declaration>(&statement.node);
    if (declaration == nullptr || !wanted.contains(declaration->binding.name.text)) continue;
    const ast::Name own = declaration->binding.name;
    const ast::Name output{names_.emplace_back(kept_output(own.text)), own.span};
    const ast::Expr* value = &expressions_.emplace_back(ast::Expr{own.span, own});
    outputs.push_back({own.span, ast::Declaration{{"output", own.span}, {output}, value}});
  }
  unit->body->insert(unit->body->end(), outputs.begin(), outputs.end());
}

}  // namespace kernelc::variant
