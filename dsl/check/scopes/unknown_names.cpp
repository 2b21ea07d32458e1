#include "dsl/check/scopes/unknown_names.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "dsl/check/expr_factory.hpp"
#include "dsl/limits.hpp"
#include "support/nearest_name.hpp"

namespace kernelc::dsl {
namespace {

/// `//` and `%` are operators here, and start comments in C and MATLAB.
bool follows_foreign_comment_mark(const Sources& sources, Span span) {
  std::string_view before = sources.text({span.file, 0, span.begin});
  before = before.substr(0, before.find_last_not_of(" \t") + 1);
  return before.ends_with("//") || before.ends_with('%');
}

}  // namespace

bool UnknownNames::is_accounted_for(ast::Name unknown_name) const {
  return is_excused(unknown_name.text) || imports_.is_incomplete(unknown_name.span.file);
}

std::nullptr_t UnknownNames::report_value(ast::Name name, bool names_function) {
  if (is_accounted_for(name)) return report(name, "", {}, "");
  std::vector<std::string> known = scopes_.names();
  known.insert(known.end(), {"inf", "nan", "true", "false"});
  std::ranges::sort(known);
  std::string hint = "declare it above this line with `const`";
  if (scopes_.is_in(BodyKind::model)) hint = "declare it above this line with `param`, `state` or `let`";
  if (scopes_.is_in(BodyKind::kernel))
    hint = "declare it above this line with `param`, `array`, `let` or `var`";
  if (scopes_.is_in(BodyKind::function))
    hint = "a function sees only its arguments and the file's `const`s; pass it in";
  if (names_function) {
    hint = fmt::format("`{0}` is a function; call it, as in `{0}(x)`", name.text);
  }
  if (follows_foreign_comment_mark(sources_, name.span)) hint += "; comments start with `#`";
  if (!scopes_.is_in(BodyKind::kernel) && (name.text == "t0" || name.text == "t1")) {
    return report(
        name, "", {},
        fmt::format("a key of `solve` is not a value; declare `param {0}` and set `{0} = {0}` in `solve`",
                    name.text));
  }
  return report(name, "", known, hint);
}

std::nullptr_t UnknownNames::report(ast::Name name, std::string_view what,
                                    const std::vector<std::string>& known, std::string hint) {
  report_.fail_silently();
  if (is_accounted_for(name)) return nullptr;
  // Each costs a search of all the names.
  if (++count_ > limits::errors)
    throw LimitExceeded{name.span, "there are too many errors to go on", "mend those above first"};
  if (const std::optional<Span> later = declared_later(name.text); later && *later > name.span) {
    return report_.error(name.span, "unknown-name",
                         fmt::format("`{}` is used before it is declared", name.text),
                         "move its declaration above this line", Note{*later, "it is declared"});
  }
  const std::optional<std::string> nearest = nearest_name(name.text, known);
  const bool may_be_imaginary = what.empty() && (name.text == "i" || name.text == "j") &&
                                (scopes_.is_in(BodyKind::model) || scopes_.is_in(BodyKind::kernel));
  if (may_be_imaginary && !(nearest && nearest->size() == 1)) {
    hint += "; the imaginary unit is `1i`";
  } else if (nearest) {
    hint = fmt::format("did you mean `{}`?", *nearest);
  }
  return report_.error(name.span, "unknown-name",
                       what.empty() ? fmt::format("`{}` is not declared", name.text)
                                    : fmt::format("there is no {} `{}`", what, name.text),
                       std::move(hint));
}

std::optional<Span> UnknownNames::declared_later(std::string_view name) const {
  std::optional<Span> found;
  const auto consider = [&]<class Node>(const Node& node) {
    if constexpr (std::is_same_v<Node, ast::Declaration>) {
      if (node.binding.name.text == name) found = node.binding.name.span;
    } else if constexpr (std::is_same_v<Node, ast::Function> || std::is_same_v<Node, ast::Tableau>) {
      if (node.name.text == name) found = node.name.span;
    }
  };
  for (const ast::Item& item : imports_.file().items) std::visit(consider, item);
  if (const ast::Block* statements = scopes_.body().statements) {
    for (const ast::Stmt& statement : *statements) std::visit(consider, statement.node);
  }
  return found;
}

}  // namespace kernelc::dsl
