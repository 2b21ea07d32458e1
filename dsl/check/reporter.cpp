#include "dsl/check/reporter.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace kernelc::dsl {

std::nullptr_t Reporter::error(Span span, std::string code, std::string message, std::string hint,
                               std::optional<Note> note) {
  fail_silently();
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

void Reporter::warn(Span span, std::string code, std::string message, std::string hint) {
  if (sources_[span.file].is_library) return;
  diagnostics_.report(
      {span, std::move(code), std::move(message), std::move(hint), std::nullopt, Severity::warning});
}

std::nullptr_t Reporter::duplicate(ast::Name name, Span earlier) {
  return error(name.span, "duplicate-name", fmt::format("`{}` is declared twice", name.text),
               "rename one of them", Note{earlier, "it is first declared"});
}

bool Reporter::count_matches(ast::Name function, std::size_t given, std::size_t wanted) {
  if (given == wanted) return true;
  error(function.span, "arguments",
        fmt::format("`{}` takes {} argument{}, but gets {}", function.text, wanted, wanted == 1 ? "" : "s",
                    given),
        given > wanted ? "remove the rest; several values go in one array, as `[a, b]`"
                       : "add what is missing");
  return false;
}

void Reporter::rewind(Mark mark) {
  diagnostics_.keep_first(mark.diagnostics);
  failures_ = mark.failures;
}

std::optional<Span> Reporter::users_call() const {
  for (std::size_t i = calls_.size(); i-- > 0;) {
    if (!sources_[calls_[i].span.file].is_library) return calls_[i].span;
  }
  return std::nullopt;
}

}  // namespace kernelc::dsl
