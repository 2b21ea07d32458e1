#pragma once

#include <unordered_map>

#include "dsl/check/override.hpp"
#include "dsl/check/reporter.hpp"
#include "dsl/check/scopes/namespace.hpp"
#include "dsl/program.hpp"
#include "dsl/source.hpp"

namespace kernelc::dsl {

enum class BodyKind { constant, tableau, function, model, kernel };

/// An item of a file, or one instance of a function.
struct Body {
  BodyKind kind = BodyKind::constant;
  Horizon horizon;
  std::string_view name;
  const ast::Block* statements = nullptr;
};

struct Local {
  Span span;
  const Expr* value;
  const Variable* derivative;  ///< null unless it is a state
};

/// What the names of values stand for: the locals of the body that is being checked, and the files'
/// constants.
class Scopes {
 public:
  /// Names declared while this lives are forgotten after.
  class [[nodiscard]] Nested {
   public:
    explicit Nested(Scopes& scopes) : scopes_(scopes) { scopes_.frame_.levels.emplace_back(); }
    ~Nested() { scopes_.frame_.levels.pop_back(); }
    Nested(const Nested&) = delete;
    Nested& operator=(const Nested&) = delete;

   private:
    Scopes& scopes_;
  };

  Scopes(const Sources& sources, Reporter& report) : report_(report), constants_(sources, report) {}

  /// Until the result goes, no local of another body is seen.
  auto enter(const Body& body) { return Override(frame_, Frame{body, {{}}}); }
  [[nodiscard]] const Body& body() const { return frame_.body; }
  [[nodiscard]] Horizon horizon() const { return frame_.body.horizon; }
  [[nodiscard]] bool is_in(BodyKind kind) const { return frame_.body.kind == kind; }
  [[nodiscard]] bool is_at_top_level() const { return frame_.levels.size() == 1; }

  void declare(ast::Name name, const Expr* value, const Variable* derivative = nullptr);
  void declare_constant(ast::Name name, const Expr* value) { constants_.declare(name, horizon(), value); }

  /// These give null for a name that is not declared.
  [[nodiscard]] const Local* find_local(std::string_view name) const;
  [[nodiscard]] const Expr* const* find_constant(ast::Name name) const {
    return constants_.find(name, horizon());
  }
  [[nodiscard]] std::vector<std::string> names() const;

 private:
  struct Frame {
    Body body;
    std::vector<std::unordered_map<std::string_view, Local>> levels;
  };

  Reporter& report_;
  Namespace<const Expr*> constants_;
  Frame frame_;
};

}  // namespace kernelc::dsl
