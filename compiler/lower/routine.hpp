#pragma once

#include "compiler/ir/rewriter.hpp"
#include "compiler/lower/lowering.hpp"

namespace kernelc::lower {

/// Code that is lowered once, and can then be studied and copied to many places. It may read any value that
/// was at hand where it was made.
class Routine {
 public:
  using Body = std::function<std::vector<Tensor>(const std::vector<Tensor>& arguments)>;

  /// Its arguments have the types and shapes of `examples`. The event functions that the body marks are kept
  /// in it.
  Routine(Lowering& lowering, const std::vector<Tensor>& examples, const Body& body);

  /// Takes stores out of the outermost region. They are in ascending order.
  void drop(const Values& stores);

  /// The nodes in a copy of it. A replay's notes add none.
  [[nodiscard]] std::size_t length() const;
  [[nodiscard]] const ir::Function& function() const { return function_; }
  /// Whether the value is an element of that argument, or is loaded from it.
  [[nodiscard]] bool reads_argument(Value value, std::size_t argument) const;
  [[nodiscard]] const Tensor& argument(std::size_t position) const { return arguments_[position]; }
  [[nodiscard]] const Tensor& result(std::size_t position) const { return results_[position]; }

  /// `copier` is a rewriter of `function()`. An argument in a buffer must start it.
  std::vector<Tensor> call(ir::Rewriter& copier, const std::vector<Tensor>& arguments) const;

 private:
  ir::Builder& build_;
  std::vector<Tensor> arguments_;
  std::vector<Tensor> results_;
  std::size_t result_values_ = 0;
  ir::Function function_;
};

/// What stands for a tensor in the dataflow: its elements, or its buffer.
[[nodiscard]] Values values_of(const ir::Dataflow& flow, const Tensor& tensor);
[[nodiscard]] bool is_any_of(const ir::Dataflow& flow, const Tensor& tensor, const ir::ValueMap<bool>& set);

}  // namespace kernelc::lower
