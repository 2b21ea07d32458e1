#include "compiler/ir/term.hpp"
#include "compiler/lower/evaluator.hpp"
#include "compiler/lower/views.hpp"

namespace kernelc::lower {
namespace {

/// The expression that is all of a function's body.
const dsl::Expr* formula_of(const dsl::Call& call) {
  const auto* only = std::get_if<dsl::Return>(&call.function->body.front().node);
  return only != nullptr && call.mapped == 0 ? only->value : nullptr;
}

}  // namespace

void Evaluator::capture(const dsl::Expr& expr, Captured& into) {
  for (const dsl::Expr* part : parts_of(expr)) capture(*part, into);
  const auto* name = std::get_if<dsl::Reference>(&expr.node);
  if (name == nullptr || name->variable->role == dsl::Variable::Role::bound || into.contains(name->variable))
    return;
  Environment::Named now;
  now.fault = flow.deferring_fault([&] { now.value = tensors.snapshot(value_of(*name->variable)); });
  into[name->variable] = std::move(now);
}

Value Evaluator::element_of_term(const dsl::Expr& term, std::span<const Value> indices) {
  if (indices.empty()) return scalar(term);
  const std::optional<ir::Scalar> known = build_.known(indices[0]);
  if (known && known->bits >= 0 && known->bits < term.type.shape[0]) {
    if (const auto* list = std::get_if<dsl::Stack>(&term.node))
      return element_of_term(*list->items[known->bits], indices.subspan(1));
    if (const auto* list = std::get_if<dsl::Generate>(&term.node)) {
      bind(*list->iteration.index,
           tensors.scalar(build_(Op::add, scalar(*list->iteration.first), indices[0])));
      return element_of_term(*list->term, indices.subspan(1));
    }
  }
  return as_view(lowering_, evaluate(term)).view->element(flow, {indices.begin(), indices.end()});
}

Tensor Evaluator::view_of_terms(const dsl::Generate& node, const dsl::Expr& expr) {
  const ir::Term first(build_, scalar(*node.iteration.first));
  const ir::Term count = ir::Term(build_, scalar(*node.iteration.end)) - first;
  View view{{select(count >= 0, count, 0)}};
  for (const std::int64_t extent : node.term->type.shape) view.extents.push_back(build_.integer(extent));
  Captured captured;
  capture(*node.term, captured);
  view.element = [&lowering = lowering_, &node, bound = bound_, captured, first](Flow& reader,
                                                                                 const Values& indices) {
    ir::Builder& build = lowering.build;
    Environment constants{.depth = build.position().depth};
    Evaluator evaluator(lowering, constants);
    evaluator.bound_ = bound;
    evaluator.captured_ = captured;
    evaluator.bind(*node.iteration.index, evaluator.tensors.scalar(first + ir::Term(build, indices[0])));
    const Value element = evaluator.element_of_term(*node.term, std::span(indices).subspan(1));
    reader.inherit(evaluator.flow.fault());
    return element;
  };
  return as_tensor(type_of(expr), expr.type.shape, std::move(view));
}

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
  if (const auto* list = std::get_if<dsl::Generate>(&expr.node)) return view_of_terms(*list, expr);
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
