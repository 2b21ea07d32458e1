#pragma once

#include <functional>
#include <string>

#include "dsl/ast.hpp"
#include "dsl/program.hpp"

namespace kernelc::dsl {

using Exprs = std::vector<const Expr*>;

/// Thrown when a program outgrows one of the `limits`; checking cannot go on.
struct LimitExceeded {
  Span span;
  std::string what;
  std::string hint = "use smaller arrays, and `for` where terms repeat";
};

/// Makes the nodes of a checked program from operands that are known to fit, folding constants as it goes.
class ExprFactory {
 public:
  explicit ExprFactory(Program& program) : program_(program) {}

  /// Operations made since it was last set, with all those of each function that they call.
  std::size_t inlined_size = 0;
  /// The nodes of the whole program so far.
  [[nodiscard]] std::size_t count() const { return program_.expressions.size(); }

  const Expr* constant(Span span, Type type, std::vector<Number> elements);
  const Expr* integer(Span span, std::int64_t value);
  Variable* variable(std::string_view name, Span span, Variable::Role role, Type type,
                     const Expr* definition = nullptr);
  const Expr* reference(const Variable* variable);
  /// What stands for `value` wherever `name` is used. Null gives null.
  const Expr* named(ast::Name name, const Expr* value);
  const Expr* apply(Span span, Operation operation, Kind result, std::vector<const Expr*> operands,
                    Maths function = {});
  /// A number of a narrower kind is converted; anything else is left as it is.
  const Expr* promote(const Expr* value, Kind kind);
  /// A scalar fills `shape`; an array is left as it is.
  const Expr* fill(const Expr* value, const Shape& shape);
  const Expr* stack(Span span, std::vector<const Expr*> items);
  /// Axes after the given subscripts are taken whole.
  const Expr* index(Span span, const Expr* array, std::vector<Subscript> subscripts, bool is_trusted = false);
  const Expr* extent(Span span, const Expr* array, std::size_t axis);
  Subscript whole_axis(Span span, std::int64_t extent);
  const Expr* generate(Span span, Iteration iteration, const Expr* term);
  const Expr* reduce(Span span, Operation operation, const Expr* array);
  const Expr* reduce_terms(Span span, Operation operation, Iteration iteration, const Expr* filter,
                           const Expr* term);
  /// What a fold of nothing gives.
  const Expr* identity(Span span, Operation operation, Kind kind);
  const Expr* call(Span span, Call call);
  const Expr* tabulate(Span span, const Expr* count, Call call);
  const Expr* prefilter(Span span, const Expr* array, int order);
  const Expr* interval(Span span, Interval interval);
  const Expr* demand(Span span, Demand demand);
  const Expr* derivative(Span span, const Expr* value, const Variable* param);
  const Expr* partial(Span span, const Expr* value, const Variable* state);
  const Expr* delayed(Span span, Delayed delayed);
  const Expr* draw(Span span, Draw draw, Shape shape);
  /// Lets `body` use `value` many times while it is worked out once. `body` may give null.
  const Expr* sharing(const Expr* value, const std::function<const Expr*(const Expr*)>& body);

 private:
  const Expr* make(Span span, Type type, Expr::Node node, const std::vector<const Expr*>& parts,
                   Uses uses = {});
  const Expr* short_circuit(Operation operation, const Type& type, const std::vector<const Expr*>& operands);

  Program& program_;
};

/// The shape that subscripts select.
[[nodiscard]] Shape selected_shape(const std::vector<Subscript>& subscripts);
/// The row-major positions that subscripts select, if all are constants and in range.
[[nodiscard]] std::optional<std::vector<std::int64_t>> selected_positions(
    const Shape& shape, const std::vector<Subscript>& subscripts);

}  // namespace kernelc::dsl
