#pragma once

#include <set>

#include "dsl/check/reporter.hpp"
#include "dsl/check/scopes/imports.hpp"
#include "dsl/check/scopes/scopes.hpp"
#include "dsl/source.hpp"

namespace kernelc::dsl {

/// Reports names that are not declared, with what may have been meant, unless an earlier error explains them.
class UnknownNames {
 public:
  UnknownNames(const Sources& sources, Reporter& report, const Imports& imports, Scopes& scopes)
      : sources_(sources), report_(report), imports_(imports), scopes_(scopes) {}

  /// For a name that a line with an error set out to declare.
  void excuse(std::string_view name) { excused_.insert(name); }
  [[nodiscard]] bool is_excused(std::string_view name) const { return excused_.contains(name); }

  std::nullptr_t report_value(ast::Name name, bool names_function);
  /// `what` is the kind of thing that it should name, or empty for a value. `hint` is for when none of the
  /// `known` is near.
  std::nullptr_t report(ast::Name name, std::string_view what, const std::vector<std::string>& known,
                        std::string hint);

 private:
  [[nodiscard]] bool is_accounted_for(ast::Name unknown_name) const;
  [[nodiscard]] std::optional<Span> declared_later(std::string_view name) const;

  const Sources& sources_;
  Reporter& report_;
  const Imports& imports_;
  Scopes& scopes_;
  std::set<std::string_view> excused_;
  std::size_t count_ = 0;
};

}  // namespace kernelc::dsl
