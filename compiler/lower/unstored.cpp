#include "compiler/lower/evaluator.hpp"

namespace kernelc::lower {
namespace {

/// The expression that is all of a function's body.
const dsl::Expr* formula_of(const dsl::Call& call) {
  const auto* only = std::get_if<dsl::Return>(&call.function->body.front().node);
  return only != nullptr && call.mapped == 0 ? only->value : nullptr;
}

}  // namespace

Tensor Evaluator::evaluate_unstored(const dsl::Expr& expr) {
  // Past this, following each name anew could take time that doubles with every `let`.
  constexpr int deepest = 16;
  if (expr.type.is_scalar() || !expr.type.is_sized() || expr.uses.depth > deepest) return evaluate(expr);
  const auto view = [&](decltype(View::element) element) {
    return Tensor{
        .type = type_of(expr),
        .shape = expr.type.shape,
        .view = std::make_shared<View>(View{{build_.integer(expr.type.size())}, std::move(element)})};
  };

  if (const auto* name = std::get_if<dsl::Reference>(&expr.node);
      name != nullptr && name->variable->role == dsl::Variable::Role::named) {
    return evaluate_unstored(*name->variable->definition);
  }
  if (const auto* call = std::get_if<dsl::Call>(&expr.node);
      call != nullptr && formula_of(*call) != nullptr) {
    std::vector<Tensor> arguments;
    for (const dsl::Expr* argument : call->arguments) arguments.push_back(evaluate(*argument));
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      if (const dsl::Variable* parameter = call->function->parameters[i]) bind(*parameter, arguments[i]);
    }
    return evaluate_unstored(*formula_of(*call));
  }
  if (const auto* list = std::get_if<dsl::Generate>(&expr.node)) {
    return view([&lowering = lowering_, &environment = environment_, bound = bound_, list,
                 first = scalar(*list->iteration.first)](Flow& reader, const Values& indices) {
      Evaluator evaluator(lowering, environment);
      evaluator.bound_ = bound;
      evaluator.bind(*list->iteration.index,
                     evaluator.tensors.scalar(lowering.build(Op::add, first, indices[0])));
      const Value element = evaluator.scalar(*list->term);
      reader.inherit(evaluator.flow.fault());
      return element;
    });
  }
  if (const auto* apply = std::get_if<dsl::Apply>(&expr.node);
      apply != nullptr && !is_lazy(apply->operation)) {
    std::vector<Tensor> operands;
    for (const dsl::Expr* operand : apply->operands) operands.push_back(evaluate_unstored(*operand));
    return view(
        [&lowering = lowering_, operands, apply, span = expr.span](Flow& reader, const Values& indices) {
          Values scalars;
          for (const Tensor& operand : operands)
            scalars.push_back(Tensors(reader, lowering.spills).read(operand, indices[0]));
          return Arithmetic(reader, lowering).apply(apply->operation, scalars, span, apply->function);
        });
  }
  return evaluate(expr);
}

}  // namespace kernelc::lower
