#pragma once

#include "import/sbml/names.hpp"

namespace kernelc::sbml {

/// Translates MathML, and the functions that a model defines in it.
class MathReader {
 public:
  /// What ids stand for, ahead of the model's quantities: local parameters, or a function's arguments.
  using Scope = std::map<std::string, Formula>;
  /// `rateOf`, of what an id stands for.
  using RateOf = std::function<Formula(const Formula& name, const SBase& user)>;

  MathReader(const Model& model, const Quantities& quantities, Names& names, RateOf rate_of);

  /// The maths of `element`, which has some.
  [[nodiscard]] Formula read(const SBase& element, const Scope& scope = {});
  /// The `fn` lines of those that were called, each after those that it calls.
  [[nodiscard]] const std::vector<std::string>& functions() const { return functions_; }

 private:
  struct Context {
    const SBase& element;
    const Scope& scope;
  };
  struct Function {
    const FunctionDefinition& definition;
    std::string name;
    bool is_being_read = false;
    std::optional<Formula> body;  ///< once it has been called
    bool is_pure = false;         ///< it reads nothing but its arguments, so it can be a `fn`
  };

  Formula read(const ASTNode& node, const Context& context);
  Formula read_name(const std::string& id, const Context& context);
  Formula read_call(const std::string& id, const std::vector<Formula>& arguments, const Context& context);
  Formula read_body(Function& function, const std::vector<Formula>& arguments);
  void declare(Function& function);
  Formula apply(const ASTNode& node, const std::vector<Formula>& operands, const Context& context);

  const Quantities& quantities_;
  Names& names_;
  RateOf rate_of_;
  std::map<std::string, Function> defined_;
  std::vector<std::string> functions_;
};

}  // namespace kernelc::sbml
