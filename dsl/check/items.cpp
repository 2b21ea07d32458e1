#include <fmt/ranges.h>

#include <algorithm>
#include <limits>

#include "dsl/check.hpp"
#include "dsl/check/checker.hpp"
#include "support/nearest_name.hpp"

namespace kernelc::dsl {

Program check(const Files& library, const Files& files, const Sources& sources, Diagnostics& diagnostics,
              AutoMethod auto_method) {
  Program program;
  Checker checker(program, sources, diagnostics, auto_method);
  try {
    for (const ast::File& file : library) checker.check_file(file);
    for (const ast::File& file : files) checker.check_file(file);
  } catch (const LimitExceeded& limit) {
    const Span span =
        sources[limit.span.file].is_library ? checker.users_call().value_or(limit.span) : limit.span;
    diagnostics.report({span, "limit", limit.what, limit.hint});
  }
  return program;
}

void Checker::check_file(const ast::File& file) {
  file_ = &file;
  std::set<FileId>& visible = visible_files_[file.id];
  for (const auto& [id, its_own] : visible_files_) {
    if (id == file.id || sources_[id].is_library) visible.insert(id);
  }
  const bool is_library = sources_[file.id].is_library;
  if (is_library) library_horizon_ = {&visible, std::numeric_limits<int>::max(), true};
  for (const ast::Item& item : file.items) {
    context_ = {.horizon = {&visible, next_order_++, is_library}};
    make_.inlined_size = 0;
    std::visit([this](const auto& node) { this->check_item(node); }, item);
  }
}

void Checker::check_item(const ast::Import& import) {
  if (!import.file || incomplete_files_.contains(*import.file)) incomplete_files_.insert(file_->id);
  if (!import.file) return;
  const std::set<FileId>& imported = visible_files_[*import.file];
  visible_files_[file_->id].insert(imported.begin(), imported.end());
}

void Checker::check_item(const ast::Declaration& constant) {
  declare_item(constants_, constant.binding.name,
               name_value(constant.binding.name, declared_value(constant)));
}

// A generic body is checked in full only when it is called. With unknown arguments, it still shows its
// unknown names and misplaced statements, even if nothing ever calls it.
void Checker::check_item(const ast::Function& function) {
  FunctionItem item{&function, context_.horizon};
  const std::size_t reported = diagnostics_.all().size();
  check_instance(item, Exprs(function.parameters.size(), nullptr));
  if (diagnostics_.has_errors(reported)) item.syntax = nullptr;
  declare_item(functions_, function.name, item);
}

// The library's tableaux meet the same proof, when a model first names one.
void Checker::check_item(const ast::Tableau& tableau) {
  TableauItem item{&tableau, context_.horizon, std::nullopt};
  if (!sources_[file_->id].is_library) proved_tableau(item);
  declare_item(tableaux_, tableau.name, item);
}

void Checker::check_item(const ast::Broken& broken) {
  if (broken.name) broken_names_.insert(broken.name->text);
}

Checker::Settings Checker::gather(const std::vector<ast::Setting>& settings,
                                  const std::vector<std::string>& keys) {
  Settings result;
  for (const ast::Setting& setting : settings) {
    if (setting.value == nullptr) context_.failed = true;
    if (std::ranges::find(keys, setting.key.text) == keys.end()) {
      if (setting.value == nullptr) continue;
      const std::optional<std::string> nearest = nearest_name(setting.key.text, keys);
      error(setting.key.span, "unknown-key", fmt::format("`{}` is not a key here", setting.key.text),
            nearest ? fmt::format("did you mean `{}`?", *nearest)
                    : fmt::format("the keys are {}", fmt::join(keys, ", ")));
    } else if (const auto [earlier, is_new] = result.emplace(setting.key.text, &setting); !is_new) {
      error(setting.key.span, "duplicate-name", fmt::format("`{}` is set twice", setting.key.text),
            "remove one", Note{earlier->second->key.span, "it is first set"});
    }
  }
  return result;
}

}  // namespace kernelc::dsl
