#pragma once

#include <map>

#include "dsl/check/expr_factory.hpp"
#include "dsl/check/reporter.hpp"
#include "dsl/check/scopes/scopes.hpp"
#include "dsl/check/values/operations.hpp"
#include "dsl/source.hpp"

namespace kernelc::dsl {

/// What an expression can ask of the solver, such as slopes, derivatives, delays and peaks, and where it may.
class Observations {
 public:
  Observations(const Sources& sources, Reporter& report, ExprFactory& make, Scopes& scopes,
               Operations& operations)
      : sources_(sources), report_(report), make_(make), scopes_(scopes), operations_(operations) {}

  /// Each holds until its result goes.
  auto observe(Kernel& kernel) { return Override(subject_, Subject{&kernel}); }
  auto observe(Model& model) { return Override(subject_, Subject{&model, &model}); }
  auto enter_output() { return Override(place_, Place::output); }
  /// A `let` or a `const` at the top level of a model, which may read outputs for later ones.
  auto enter_definition() { return Override(place_, Place::definition); }

  [[nodiscard]] bool is_in_output() const {
    return place_ == Place::output && !scopes_.is_in(BodyKind::function);
  }

  const Expr* call_derivative(const ast::Call& call, Span span, const Exprs& arguments);
  const Expr* call_delayed(const ast::Call& call, Span span, const Exprs& arguments);
  const Expr* call_peak(const ast::Call& call, Span span, const Exprs& arguments);
  /// The value of a local, if it may be read here.
  const Expr* read(ast::Name name, const Expr* value);
  /// `x'`, given the variable that the equation of `x` assigns.
  const Expr* read_slope(const Variable& derivative);
  /// `name.count`, where `name` stands for `value`.
  const Expr* read_count(ast::Name name, Span span, const Expr& value);

 private:
  enum class Place { elsewhere, definition, output };
  struct Subject {
    Unit* unit = nullptr;
    Model* model = nullptr;
    std::map<std::string_view, Peak> peaks;  ///< by the text of what they are of
  };

  /// One with an error may have been.
  [[nodiscard]] bool may_be_state(const Expr* value) const;
  const Expr* take_partial(Span span, const Expr* value, const Variable& state);
  /// Lists what it reads, or reports what has no past.
  bool find_what_is_delayed(Delayed& delayed, Span span);
  /// Null if the value is not the name of one.
  [[nodiscard]] Record* record_of(const Expr& value) const;
  std::nullptr_t refuse_before_end(Span span);

  const Sources& sources_;
  Reporter& report_;
  ExprFactory& make_;
  Scopes& scopes_;
  Operations& operations_;
  Subject subject_;
  Place place_ = Place::elsewhere;
};

}  // namespace kernelc::dsl
