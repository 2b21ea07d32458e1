#pragma once

#include "dsl/ast.hpp"
#include "dsl/diagnostics.hpp"
#include "dsl/source.hpp"

namespace kernelc::dsl {

/// Reports the checker's errors, each at the place in the user's own code that led to it.
///
/// A null `Expr` stands for a value whose error is already reported. Whatever receives one gives null in
/// turn and says nothing, so that one mistake makes one message.
class Reporter {
 public:
  /// A point in the checking, to ask what has gone wrong since.
  struct Mark {
    std::size_t diagnostics;
    std::size_t failures;
  };

  Reporter(const Sources& sources, Diagnostics& diagnostics) : sources_(sources), diagnostics_(diagnostics) {}

  std::nullptr_t error(Span span, std::string code, std::string message, std::string hint,
                       std::optional<Note> note = {});
  void warn(Span span, std::string code, std::string message, std::string hint);
  std::nullptr_t duplicate(ast::Name name, Span earlier);
  /// Reports it if not.
  bool count_matches(ast::Name function, std::size_t given, std::size_t wanted);
  /// For what is not whole because of an error elsewhere.
  void fail_silently() { ++failures_; }

  [[nodiscard]] Mark mark() const { return {diagnostics_.all().size(), failures_}; }
  [[nodiscard]] bool has_errors_since(Mark mark) const { return diagnostics_.has_errors(mark.diagnostics); }
  /// With an error, or silently.
  [[nodiscard]] bool has_failed_since(Mark mark) const { return failures_ != mark.failures; }
  /// Undoes an attempt that will be made another way.
  void rewind(Mark mark);

  /// An exception skips `leave_call`, so that its handler can still ask for `users_call`.
  void enter_call(Span span, std::string signature) { calls_.push_back({span, std::move(signature)}); }
  void leave_call() { calls_.pop_back(); }
  /// The innermost call in the user's own code that checking is inside.
  [[nodiscard]] std::optional<Span> users_call() const;

 private:
  struct CallSite {
    Span span;
    std::string signature;
  };

  const Sources& sources_;
  Diagnostics& diagnostics_;
  std::vector<CallSite> calls_;
  std::size_t failures_ = 0;
};

}  // namespace kernelc::dsl
