#pragma once

#include <fmt/format.h>

#include <map>
#include <string>
#include <vector>

#include "dsl/check/reporter.hpp"
#include "dsl/check/scopes/imports.hpp"

namespace kernelc::dsl {

/// The items of one kind (constants, functions or tableaux) in all files. A user's hide the library's.
template <class Item>
class Namespace {
 public:
  Namespace(const Sources& sources, Reporter& report) : sources_(sources), report_(report) {}

  void declare(ast::Name name, Horizon where, Item item) {
    if (const auto earlier = visible(name.text, where); !earlier.empty() && is_users(*earlier.back())) {
      report_.duplicate(name, earlier.back()->span);
      return;
    }
    entries_[name.text].push_back(
        {name.span, where.order, where.is_library && name.text.starts_with('_'), std::move(item)});
  }

  /// Null if there is none. Reports a name that two imports declare.
  [[nodiscard]] const Item* find(ast::Name name, Horizon horizon) const {
    const auto entries = visible(name.text, horizon);
    if (entries.empty()) return nullptr;
    if (entries.size() > 1 && is_users(*entries[entries.size() - 2])) {
      report_.error(name.span, "duplicate-name",
                    fmt::format("`{}` could be the one at {} or the one at {}", name.text,
                                sources_.place(entries[entries.size() - 2]->span),
                                sources_.place(entries.back()->span)),
                    "rename one of them");
    }
    return &entries.back()->item;
  }

  [[nodiscard]] bool contains(std::string_view name, Horizon horizon) const {
    return !visible(name, horizon).empty();
  }

  [[nodiscard]] bool is_users(std::string_view name, Horizon horizon) const {
    const auto entries = visible(name, horizon);
    return !entries.empty() && is_users(*entries.back());
  }

  [[nodiscard]] std::vector<std::string> names(Horizon horizon) const {
    std::vector<std::string> result;
    for (const auto& [name, entries] : entries_) {
      if (contains(name, horizon)) result.emplace_back(name);
    }
    return result;
  }

 private:
  struct Entry {
    Span span;
    int order;
    bool is_hidden;  ///< the library keeps its names that start with `_` to itself
    Item item;
  };

  [[nodiscard]] bool is_users(const Entry& entry) const { return !sources_[entry.span.file].is_library; }

  /// Oldest first, so the library's come before a user's.
  [[nodiscard]] std::vector<const Entry*> visible(std::string_view name, Horizon horizon) const {
    std::vector<const Entry*> result;
    if (const auto found = entries_.find(name); found != entries_.end()) {
      for (const Entry& entry : found->second) {
        if (entry.is_hidden && !horizon.is_library) continue;
        if (entry.order < horizon.order && horizon.files->contains(entry.span.file)) result.push_back(&entry);
      }
    }
    return result;
  }

  const Sources& sources_;
  Reporter& report_;
  std::map<std::string_view, std::vector<Entry>> entries_;
};

}  // namespace kernelc::dsl
