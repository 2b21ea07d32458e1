#pragma once

#include <unordered_map>

#include "compiler/lower/arithmetic.hpp"
#include "compiler/lower/lowering.hpp"

namespace kernelc::lower {

/// The values that a model's names stand for at one moment: the outermost has the inputs, and each one inside
/// it has `t` and the states.
struct Environment {
  /// A `let` is worked out once, but fails only those who use it.
  struct Named {
    Tensor value;
    Value fault;
    ir::Builder::Position scope;
  };

  Environment* outer = nullptr;
  std::size_t depth = 0;  ///< of the region where `values` are at hand
  std::unordered_map<const dsl::Variable*, Tensor> values;
  std::unordered_map<const dsl::Variable*, Named> named;
  /// The direction of the first element of each state that a partial derivative is by.
  std::unordered_map<const dsl::Variable*, std::int64_t> partial_directions;
  std::unordered_map<Value, Past::Moment> moments;  ///< that have been looked up, by their times
  bool is_past = false;
};

[[nodiscard]] Value derivative_of(ir::Builder& build, Value value, std::int64_t direction);

/// Lowers checked expressions (expressions.cpp, views.cpp, unstored.cpp, tables.cpp, draws.cpp, delays.cpp)
/// and statements (statements.cpp), with calls inlined.
class Evaluator {
 public:
  /// `drawing_names` are those whose declarations and assignments may draw.
  Evaluator(Lowering& lowering, Environment& environment, std::vector<std::string> drawing_names = {})
      : flow(lowering.build, lowering.sites, drawing_names.size()),
        tensors(flow, lowering.spills),
        arithmetic(flow, lowering),
        lowering_(lowering),
        build_(lowering.build),
        environment_(environment),
        drawing_names_(std::move(drawing_names)) {}
  Evaluator(const Evaluator&) = delete;
  Evaluator& operator=(const Evaluator&) = delete;

  Tensor evaluate(const dsl::Expr& expr);
  /// A vector, as a view whose elements are worked out where they are read, if a formula gives them as it
  /// does those of `linspace`. Needs: no random draws.
  Tensor evaluate_unstored(const dsl::Expr& expr);
  /// Its random draws are those of the variable's name.
  Tensor evaluate_for(const dsl::Variable& variable, const dsl::Expr& expr);
  Tensor value_of(const dsl::Variable& variable);
  /// There is an argument for each parameter; those of built-in constants are not looked at.
  Tensor call(const dsl::Function& function, const std::vector<Tensor>& arguments);
  void bind(const dsl::Variable& variable, Tensor value) { bound_[&variable] = std::move(value); }
  /// In an action, the states and vars have places too.
  void bind(const dsl::Variable& variable, Place place) { places_[&variable] = std::move(place); }
  /// Needed before statements with `break` or `continue`, outside a function.
  void allow_jumps();
  void execute(std::span<const dsl::Stmt> block);
  /// Makes the loop's turns the sample's steps.
  void schedule(const dsl::While& loop, const Flow::Action& after_turn);

  Flow flow;
  Tensors tensors;
  Arithmetic arithmetic;
  std::optional<Flow::Slot> has_stopped;  ///< only in an action
  /// Where constraints put their values, one after another.
  struct Residuals {
    Place place;
    Flow::Slot count;
  };
  std::optional<Residuals> residuals;

 private:
  /// `break`, `continue` and `return` are flags that switch off what follows.
  struct Jumps {
    std::optional<Flow::Slot> running;
    Flow::Slot returned = 0;
    std::vector<Flow::Slot> loops;  ///< whether each enclosing loop goes on
    Place result;
    const dsl::Variable* named_result = nullptr;  ///< a `var` that serves in place of `result`
  };

  using Captured = std::unordered_map<const dsl::Variable*, Environment::Named>;

  Value scalar(const dsl::Expr& expr) { return tensors.read(evaluate(expr)); }
  [[nodiscard]] ir::Type type_of(const dsl::Expr& expr) const { return lowering_.type_of(expr.type.kind); }

  static bool is_lazy(dsl::Operation operation);
  /// One element of a lazy operation, which asks only for the operands that it needs.
  static Value decide_element(Flow& flow, dsl::Operation operation,
                              const std::function<Value(std::size_t)>& operand);
  /// For a view, which may be read after the evaluator that made it is gone.
  static Value call_apart(Lowering& lowering, Flow& flow, const dsl::Function& function,
                          const std::vector<Tensor>& arguments);
  /// Keeps earlier faults and turns out of a branch or a loop, so that it depends only on what it reads.
  void apart(dsl::Span span, const Flow::Action& action);

  [[nodiscard]] bool gives_view(const dsl::Expr& expr) const;
  Values common_extents(std::span<const Tensor> operands, dsl::Span span);
  Tensor view_of_apply(const dsl::Apply& node, const dsl::Expr& expr);
  Tensor view_of_call(const dsl::Call& node, const dsl::Expr& expr, const std::vector<Tensor>& arguments);
  Tensor view_of_index(const dsl::Index& node, const dsl::Expr& expr, const Tensor& array);
  Tensor view_of_derivative(const dsl::Derivative& node, const dsl::Expr& expr);
  Tensor view_of_terms(const dsl::Generate& node, const dsl::Expr& expr);
  /// Of a list or a comprehension, works out only the item that is asked for.
  Value element_of_term(const dsl::Expr& term, std::span<const Value> indices);
  /// Adds the values that the names in an expression have now, for a view that works it out later.
  void capture(const dsl::Expr& expr, Captured& into);
  Value bisect(const View& knots, Value place);
  Tensor reduce_view(const dsl::Reduce& node, const dsl::Expr& expr);

  /// Works out the operands of a tree of element-by-element operations, and leaves the tree itself to whoever
  /// reads it, so that it takes one loop and no temporary arrays.
  Elements fused(const dsl::Expr& expr);
  Elements fused_apply(const dsl::Apply& node, const dsl::Expr& expr);
  /// An arm of an element-by-element `if`, which can fail only if some element takes it.
  Elements fused_arm(const dsl::Expr& expr);
  Elements fused_index(const dsl::Index& node, const dsl::Expr& expr);
  /// Maps positions in the selection to positions in the array. With a span, bad subscripts are a fault
  /// there.
  Elements locate(const Shape& shape, const std::vector<dsl::Subscript>& subscripts,
                  std::optional<dsl::Span> span);
  Tensor evaluate_named(const dsl::Variable& variable);
  Tensor evaluate_named_now(const dsl::Variable& variable);
  std::vector<Tensor> evaluate_arguments(const dsl::Call& node);
  Tensor evaluate_call(const dsl::Call& node, const dsl::Expr& expr, const std::vector<Tensor>& arguments);
  /// It takes and gives scalars.
  Tensor call_in_f64(const dsl::Function& function, std::vector<Tensor> arguments);
  /// For elements whose code is too long to copy for each.
  Tensor generate_in_loop(ir::Type type, const Shape& shape, const Elements& elements);
  Past::Moment look_back(ir::Term time, dsl::Span span);
  /// What the names of a `delayed` stood for at that moment.
  Environment environment_at(const dsl::Delayed& node, const Past::Moment& moment, ir::Term now);
  Tensor decide(const dsl::Apply& node, const dsl::Expr& expr);
  Value combine(dsl::Operation operation, Value total, Value term, dsl::Span span) {
    const Probes::Scope at = lowering_.probes.at_term(span, total, term);
    return arithmetic.apply(operation, {total, term}, span);
  }
  void iterate(const dsl::Iteration& iteration, bool unroll, const std::function<void(Value)>& turn,
               std::optional<Flow::Slot> go = {});

  Tensor evaluate_node(const dsl::Constant& node, const dsl::Expr& expr);
  Tensor evaluate_node(const dsl::Reference& node, const dsl::Expr& expr);
  Tensor evaluate_node(const dsl::Apply& node, const dsl::Expr& expr);
  Tensor evaluate_node(const dsl::Fill& node, const dsl::Expr& expr);
  Tensor evaluate_node(const dsl::Stack& node, const dsl::Expr& expr);
  Tensor evaluate_node(const dsl::Index& node, const dsl::Expr& expr);
  Tensor evaluate_node(const dsl::Extent& node, const dsl::Expr& expr);
  Tensor evaluate_node(const dsl::Generate& node, const dsl::Expr& expr);
  Tensor evaluate_node(const dsl::Reduce& node, const dsl::Expr& expr);
  Tensor evaluate_node(const dsl::ReduceTerms& node, const dsl::Expr& expr);
  Tensor evaluate_node(const dsl::Call& node, const dsl::Expr& expr);
  Tensor evaluate_node(const dsl::Tabulate& node, const dsl::Expr& expr);
  Tensor evaluate_node(const dsl::Prefilter& node, const dsl::Expr& expr);
  Tensor evaluate_node(const dsl::Interval& node, const dsl::Expr& expr);
  Tensor evaluate_node(const dsl::Demand& node, const dsl::Expr& expr);
  Tensor evaluate_node(const dsl::Derivative& node, const dsl::Expr& expr);
  Tensor evaluate_node(const dsl::Delayed& node, const dsl::Expr& expr);
  Tensor evaluate_node(const dsl::Draw& node, const dsl::Expr& expr);
  Tensor evaluate_node(const dsl::With& node, const dsl::Expr& expr);

  /// Says whether it has executed the block, which it does if that starts with an `if` that returns.
  bool execute_as_fork(std::span<const dsl::Stmt> block);
  void execute_node(const dsl::Declare& node);
  void execute_node(const dsl::Assign& node);
  void execute_node(const dsl::Constraint& node);
  void execute_node(const dsl::If& node);
  void execute_node(const dsl::For& node);
  void execute_node(const dsl::While& node);
  void execute_node(const dsl::Jump& node);
  void execute_node(const dsl::Return& node);
  void execute_node(const dsl::Stop& node);
  void with_jumps(const dsl::Block& body, const std::function<void(Flow::Slot go)>& loop);
  void execute_turn(const dsl::Block& body);

  Lowering& lowering_;
  ir::Builder& build_;
  Environment& environment_;
  std::vector<std::string> drawing_names_;
  std::string_view drawing_for_;
  const dsl::Variable* drawn_input_ = nullptr;  ///< while its default or initial value is evaluated
  std::unordered_map<const dsl::Variable*, Tensor> bound_;
  std::unordered_map<const dsl::Variable*, Place> places_;
  std::unordered_map<const dsl::Variable*, Value> deferred_faults_;
  Captured captured_;
  Jumps jumps_;
};

}  // namespace kernelc::lower
