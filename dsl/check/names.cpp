#include <algorithm>

#include "dsl/check/checker.hpp"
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

std::optional<Span> Checker::users_call() const {
  for (std::size_t i = calls_.size(); i-- > 0;) {
    if (!sources_[calls_[i].span.file].is_library) return calls_[i].span;
  }
  return std::nullopt;
}

std::nullptr_t Checker::error(Span span, std::string code, std::string message, std::string hint,
                              std::optional<Note> note) {
  context_.failed = true;
  if (!calls_.empty()) {
    // What goes wrong in the library is the fault of the call that leads there.
    const auto call = std::ranges::find(calls_, users_call().value_or(calls_.back().span), &CallSite::span);
    if (sources_[span.file].is_library) {
      span = call->span;
      message = fmt::format("in `{}`: {}", call->signature, message);
    } else if (!note) {
      note = Note{call->span, fmt::format("`{}` is called", call->signature)};
    }
  }
  diagnostics_.report({span, std::move(code), std::move(message), std::move(hint), std::move(note)});
  return nullptr;
}

void Checker::warn(Span span, std::string code, std::string message, std::string hint) {
  if (sources_[span.file].is_library) return;
  diagnostics_.report(
      {span, std::move(code), std::move(message), std::move(hint), std::nullopt, Severity::warning});
}

std::nullptr_t Checker::duplicate(ast::Name name, Span earlier) {
  return error(name.span, "duplicate-name", fmt::format("`{}` is declared twice", name.text),
               "rename one of them", Note{earlier, "it is first declared"});
}

void Checker::declare(ast::Name name, const Expr* value) {
  const auto [earlier, is_new] = context_.scopes.back().emplace(name.text, Local{name.span, value});
  if (!is_new) duplicate(name, earlier->second.span);
}

const Checker::Local* Checker::find_local(std::string_view name) const {
  for (std::size_t i = context_.scopes.size(); i-- > 0;) {
    if (const auto found = context_.scopes[i].find(name); found != context_.scopes[i].end())
      return &found->second;
  }
  return nullptr;
}

const Expr* Checker::check_node(const ast::Name& name, Span span) {
  if (const Local* local = find_local(name.text)) {
    const Expr* value = local->value;
    if (value == nullptr || context_.model == nullptr) return value;
    if ((value->uses.history || value->uses.derivative) && !context_.may_read_outputs) {
      return error(span, "misplaced", fmt::format("`{}` is known only when the run has ended", name.text),
                   "use it in later outputs; to remember something on the way, set a `var` in an action");
    }
    const auto* reference = std::get_if<Reference>(&value->node);
    for (Saved& saved : context_.model->saved) {
      if (reference == nullptr || reference->variable != saved.output) continue;
      saved.is_read = true;
      return sized(value, span, "an output that later lines use");
    }
    return value;
  }
  if (const Expr* const* constant = find_item(constants_, name)) return *constant;
  if (name.text == "inf") return make_.apply(span, Operation::infinity, Kind::real, {});
  if (name.text == "nan") return make_.apply(span, Operation::nan, Kind::real, {});
  return unknown_value(name);
}

bool Checker::is_accounted_for(ast::Name unknown_name) const {
  return broken_names_.contains(unknown_name.text) || incomplete_files_.contains(unknown_name.span.file);
}

std::nullptr_t Checker::unknown_value(ast::Name name) {
  if (is_accounted_for(name)) return unknown(name, "", {}, "");
  std::vector<std::string> known = constants_.names(context_.horizon);
  known.insert(known.end(), {"inf", "nan", "true", "false"});
  for (const auto& scope : context_.scopes) {
    for (const auto& [local, ignored] : scope) known.emplace_back(local);
  }
  std::ranges::sort(known);
  std::string hint = "declare it above this line with `const`";
  if (context_.model != nullptr) hint = "declare it above this line with `param`, `state` or `let`";
  if (context_.kernel != nullptr) hint = "declare it above this line with `param`, `array`, `let` or `var`";
  if (context_.function != nullptr)
    hint = "a function sees only its arguments and the file's `const`s; pass it in";
  if (!functions_.visible(name.text, context_.horizon).empty()) {
    hint = fmt::format("`{0}` is a function; call it, as in `{0}(x)`", name.text);
  }
  if (follows_foreign_comment_mark(sources_, name.span)) hint += "; comments start with `#`";
  if (context_.kernel == nullptr && (name.text == "t0" || name.text == "t1")) {
    return unknown(
        name, "", {},
        fmt::format("a key of `solve` is not a value; declare `param {0}` and set `{0} = {0}` in `solve`",
                    name.text));
  }
  return unknown(name, "", known, hint);
}

std::nullptr_t Checker::unknown(ast::Name name, std::string_view what, const std::vector<std::string>& known,
                                std::string hint) {
  context_.failed = true;
  if (is_accounted_for(name)) return nullptr;
  // Each costs a search of all the names.
  if (++unknown_names_ > limits::errors)
    throw LimitExceeded{name.span, "there are too many errors to go on", "mend those above first"};
  if (const std::optional<Span> later = declared_later(name.text); later && *later > name.span) {
    return error(name.span, "unknown-name", fmt::format("`{}` is used before it is declared", name.text),
                 "move its declaration above this line", Note{*later, "it is declared"});
  }
  const std::optional<std::string> nearest = nearest_name(name.text, known);
  const bool may_be_imaginary =
      what.empty() && (name.text == "i" || name.text == "j") && context_.unit != nullptr;
  if (may_be_imaginary && !(nearest && nearest->size() == 1)) {
    hint += "; the imaginary unit is `1i`";
  } else if (nearest) {
    hint = fmt::format("did you mean `{}`?", *nearest);
  }
  return error(name.span, "unknown-name",
               what.empty() ? fmt::format("`{}` is not declared", name.text)
                            : fmt::format("there is no {} `{}`", what, name.text),
               std::move(hint));
}

std::optional<Span> Checker::declared_later(std::string_view name) const {
  std::optional<Span> found;
  const auto consider = [&]<class Node>(const Node& node) {
    if constexpr (std::is_same_v<Node, ast::Declaration>) {
      if (node.binding.name.text == name) found = node.binding.name.span;
    } else if constexpr (std::is_same_v<Node, ast::Function> || std::is_same_v<Node, ast::Tableau>) {
      if (node.name.text == name) found = node.name.span;
    }
  };
  for (const ast::Item& item : file_->items) std::visit(consider, item);
  if (context_.body != nullptr) {
    for (const ast::Stmt& statement : *context_.body) std::visit(consider, statement.node);
  }
  return found;
}

}  // namespace kernelc::dsl
