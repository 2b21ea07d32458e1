#include "dsl/check/scopes/imports.hpp"

#include <limits>
#include <set>

namespace kernelc::dsl {

void Imports::begin(const ast::File& file) {
  file_ = &file;
  std::set<FileId>& visible = visible_files_[file.id];
  for (const auto& [id, its_own] : visible_files_) {
    if (id == file.id || sources_[id].is_library) visible.insert(id);
  }
  if (sources_[file.id].is_library) library_horizon_ = {&visible, std::numeric_limits<int>::max(), true};
}

void Imports::add(const ast::Import& import) {
  if (!import.file || incomplete_files_.contains(*import.file)) incomplete_files_.insert(file_->id);
  if (!import.file) return;
  const std::set<FileId>& imported = visible_files_[*import.file];
  visible_files_[file_->id].insert(imported.begin(), imported.end());
}

Horizon Imports::next_horizon() {
  return {&visible_files_[file_->id], next_order_++, sources_[file_->id].is_library};
}

}  // namespace kernelc::dsl
