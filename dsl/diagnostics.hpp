#pragma once

#include <optional>
#include <string>
#include <vector>

#include "dsl/source.hpp"

namespace kernelc::dsl {

enum class Severity { error, warning };

/// A second place that explains the first.
struct Note {
  Span span;
  std::string text;
};

struct Diagnostic {
  Span span;
  std::string code;  ///< the kind of fault, such as `unknown-name`
  std::string message;
  std::string hint;  ///< the way out
  std::optional<Note> note;
  Severity severity = Severity::error;
};

class Diagnostics {
 public:
  void report(Diagnostic diagnostic);

  /// Among those after the first `skipped`.
  [[nodiscard]] bool has_errors(std::size_t skipped = 0) const;
  [[nodiscard]] const std::vector<Diagnostic>& all() const { return all_; }
  /// Forgets all but the first `count`, to undo an attempt that will be made another way.
  void keep_first(std::size_t count) { all_.resize(count); }

  /// In source order, each with its line and a caret.
  [[nodiscard]] std::string render(const Sources& sources) const;

 private:
  std::vector<Diagnostic> all_;
};

}  // namespace kernelc::dsl
