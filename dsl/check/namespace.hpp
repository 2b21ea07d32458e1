#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "dsl/ast.hpp"

namespace kernelc::dsl {

/// What a piece of code can see of the files' items: those of `files` that were declared before it.
struct Horizon {
  const std::set<FileId>* files = nullptr;
  int order = 0;
  bool is_library = false;
};

/// The items of one kind (constants, functions or tableaux) in all files.
template <class Item>
class Namespace {
 public:
  struct Entry {
    Span span;
    int order;
    bool is_hidden;  ///< the library keeps its names that start with `_` to itself
    Item item;
  };

  void declare(ast::Name name, Horizon where, Item item) {
    entries_[name.text].push_back(
        {name.span, where.order, where.is_library && name.text.starts_with('_'), std::move(item)});
  }

  /// Oldest first, so the library's come before a user's.
  [[nodiscard]] std::vector<Entry*> visible(std::string_view name, Horizon horizon) {
    std::vector<Entry*> result;
    if (const auto found = entries_.find(name); found != entries_.end()) {
      for (Entry& entry : found->second) {
        if (entry.is_hidden && !horizon.is_library) continue;
        if (entry.order < horizon.order && horizon.files->contains(entry.span.file)) result.push_back(&entry);
      }
    }
    return result;
  }

  [[nodiscard]] std::vector<std::string> names(Horizon horizon) {
    std::vector<std::string> result;
    for (const auto& [name, entries] : entries_) {
      if (!visible(name, horizon).empty()) result.emplace_back(name);
    }
    return result;
  }

 private:
  std::map<std::string_view, std::vector<Entry>> entries_;
};

}  // namespace kernelc::dsl
