#pragma once

#include <deque>
#include <string>

#include "dsl/loader.hpp"
#include "module/variant.hpp"

namespace kernelc::variant {

/// Of the model or kernel that `name` chooses; none if it chooses none. It needs no checking, so a cache key
/// can depend on it.
[[nodiscard]] KeepableNames keepable_names(const dsl::Files& files, std::string_view name);

/// Statements that are added to parsed files before they are checked. The files point into this.
class AddedSyntax {
 public:
  /// Adds an output for each of `kept` to the model or kernel that `name` chooses. The checker folds constant
  /// `let`s away, so only it can say what a name stands for.
  void add_kept_outputs(dsl::Files& files, std::string_view name, const std::vector<std::string>& kept);

 private:
  std::deque<std::string> names_;
  std::deque<dsl::ast::Expr> expressions_;
};

}  // namespace kernelc::variant
