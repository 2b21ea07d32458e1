#pragma once

#include <unordered_map>

#include "compiler/lower/arithmetic.hpp"
#include "compiler/lower/tensor.hpp"
#include "dsl/program.hpp"

namespace kernelc::lower {

/// What all the lowering of one function shares.
struct Lowering {
  /// A `while` that takes this many turns fails its sample, where it would otherwise hang the run.
  static constexpr std::int64_t least_while_turns = 1'000'000;

  explicit Lowering(ir::Type real_type) : real(real_type), while_turns(build.integer(least_while_turns)) {}

  [[nodiscard]] ir::Type type_of(dsl::Kind kind) const;
  Value constant(dsl::Kind kind, const dsl::Number& number);
  /// Notes a fault that no input can avoid, to be reported as an error.
  void refuse_certain(Value fault);

  ir::Type real;
  ir::Builder build;
  Value while_turns;
  FaultSites sites;
  Spills spills;
  std::unordered_map<const dsl::Constant*, Tensor> constants;
  std::vector<FaultSites::Site> certain_faults;
};

/// The values that a model's names stand for at one moment: the outermost has the params, and each one inside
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
};

/// Lowers checked expressions (expressions.cpp) and statements (statements.cpp), with calls inlined.
class Evaluator {
 public:
  Evaluator(Lowering& lowering, Environment& environment)
      : flow(lowering.build, lowering.sites),
        tensors(flow, lowering.spills),
        arithmetic(flow, lowering.real),
        lowering_(lowering),
        build_(lowering.build),
        environment_(environment) {}
  Evaluator(const Evaluator&) = delete;
  Evaluator& operator=(const Evaluator&) = delete;

  Tensor evaluate(const dsl::Expr& expr);
  /// There is an argument for each parameter; those of built-in constants are not looked at.
  Tensor call(const dsl::Function& function, const std::vector<Tensor>& arguments);
  void bind(const dsl::Variable& variable, Place place) { places_[&variable] = std::move(place); }
  void execute(std::span<const dsl::Stmt> block);

  Flow flow;
  Tensors tensors;
  Arithmetic arithmetic;
  /// The name being declared, whose stream the random draws come from.
  std::string_view drawing_for;

 private:
  /// `break`, `continue` and `return` are flags that switch off what follows.
  struct Jumps {
    std::optional<Flow::Slot> running;
    Flow::Slot returned = 0;
    std::vector<Flow::Slot> loops;  ///< whether each enclosing loop goes on
    Place result;
  };

  /// Loops are written out while that makes no more than this many copies of anything.
  static constexpr std::int64_t most_copies = 64;

  Value scalar(const dsl::Expr& expr) { return tensors.read(evaluate(expr)); }
  [[nodiscard]] ir::Type type_of(const dsl::Expr& expr) const { return lowering_.type_of(expr.type.kind); }

  /// Works out the operands of a tree of element-by-element operations, and leaves the tree itself to whoever
  /// reads it, so that it takes one loop and no temporary arrays.
  Elements fused(const dsl::Expr& expr);
  Elements fused_apply(const dsl::Apply& node, const dsl::Expr& expr);
  /// An arm of an element-by-element `if`, which can fail only if some element takes it.
  Elements fused_arm(const dsl::Expr& expr);
  Elements fused_index(const dsl::Index& node, const dsl::Expr& expr);
  /// Checks the subscripts, and maps positions in the selection to positions in the array.
  Elements locate(const Shape& shape, const std::vector<dsl::Subscript>& subscripts, dsl::Span span);
  Tensor evaluate_named(const dsl::Variable& variable);
  Tensor decide(const dsl::Apply& node, const dsl::Expr& expr);
  Value combine(dsl::Operation operation, Value total, Value term, dsl::Span span) {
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
  Tensor evaluate_node(const dsl::Generate& node, const dsl::Expr& expr);
  Tensor evaluate_node(const dsl::Reduce& node, const dsl::Expr& expr);
  Tensor evaluate_node(const dsl::ReduceTerms& node, const dsl::Expr& expr);
  Tensor evaluate_node(const dsl::Call& node, const dsl::Expr& expr);
  Tensor evaluate_node(const dsl::Draw& node, const dsl::Expr& expr);
  Tensor evaluate_node(const dsl::With& node, const dsl::Expr& expr);

  void execute_node(const dsl::Declare& node);
  void execute_node(const dsl::Assign& node);
  void execute_node(const dsl::If& node);
  void execute_node(const dsl::For& node);
  void execute_node(const dsl::While& node);
  void execute_node(const dsl::Jump& node);
  void execute_node(const dsl::Return& node);
  void with_jumps(const std::function<void(Flow::Slot go)>& loop);
  void execute_turn(const dsl::Block& body);

  Lowering& lowering_;
  ir::Builder& build_;
  Environment& environment_;
  std::unordered_map<const dsl::Variable*, Tensor> bound_;
  std::unordered_map<const dsl::Variable*, Place> places_;
  std::unordered_map<const dsl::Variable*, Value> deferred_faults_;
  Jumps jumps_;
};

}  // namespace kernelc::lower
