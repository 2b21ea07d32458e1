#include "compiler/lower/probes.hpp"

#include <utility>

namespace kernelc::lower {
namespace {

using OperandKind = Site::Operand::Kind;

Site::Operand written_at(dsl::Span span) { return {.kind = OperandKind::expression, .span = span}; }
Site::Operand called(std::string_view name) { return {.kind = OperandKind::other, .name = name}; }

}  // namespace

Probes::Probes(ir::Builder& build, const dsl::Unit* replayed) : build_(build) {
  if (replayed != nullptr) map_ = std::make_shared<SourceMap>(SourceMap{.unit = replayed});
}

std::shared_ptr<const SourceMap> Probes::finish(const FaultSites& faults) {
  if (map_) map_->faults = faults;
  return map_;
}

Probes::Context Probes::enter(Context context) {
  build_.origin = context.origin;
  return std::exchange(context_, std::move(context));
}

Probes::Context Probes::at_site(dsl::Span span, Operands operands) {
  for (const auto& [index, value] : context_.loops)
    operands.push_back({{.kind = OperandKind::index, .name = index->name}, value});
  Context inner = context_;
  inner.origin = {.site = map_->sites.size()};
  Site& site = map_->sites.emplace_back(Site{.span = span, .call = context_.call});
  for (auto& [operand, value] : operands) {
    if (value == Value::none) continue;
    operand.is_complex = is_complex(build_.type(value));
    site.operands.push_back(std::move(operand));
    for (const Value part : build_.parts({&value, 1})) inner.origin.operands.push_back(part);
  }
  return inner;
}

Probes::Scope Probes::at(const dsl::Expr& expr, std::span<const dsl::Expr* const> operands,
                         std::span<const Value> values, Value position) {
  if (is_off()) return {};
  Operands all;
  if (!expr.type.is_scalar()) all.push_back({{.kind = OperandKind::position}, position});
  for (std::size_t i = 0; i < values.size(); ++i) {
    const bool is_array =
        !operands[i]->type.is_scalar() && !std::holds_alternative<dsl::Fill>(operands[i]->node);
    all.push_back({{is_array ? OperandKind::array : OperandKind::expression, operands[i]->span,
                    operands[i]->type.shape},
                   values[i]});
  }
  return {*this, at_site(expr.span, std::move(all))};
}

Probes::Scope Probes::at_term(dsl::Span span, Value total, Value term) {
  if (is_off()) return {};
  return {*this, at_site(span, {{called("the result so far"), total}, {called("the next term"), term}})};
}

Probes::Scope Probes::at_subscript(dsl::Span span, const dsl::Subscript& subscript, Value start, Value end,
                                   Value length) {
  if (is_off()) return {};
  Operands all = {{written_at(subscript.start->span), start}};
  if (subscript.end != nullptr) all.emplace_back(written_at(subscript.end->span), end);
  all.emplace_back(called("its length"), length);
  return {*this, at_site(span, std::move(all))};
}

Probes::Scope Probes::at_lengths(dsl::Span span, Value one, Value other) {
  if (is_off()) return {};
  return {*this, at_site(span, {{called("one length"), one}, {called("the other"), other}})};
}

Probes::Scope Probes::at_limit(dsl::Span span, Value condition, Value limit) {
  if (is_off()) return {};
  return {*this, at_site(span, {{written_at(span), condition}, {called("max_steps"), limit}})};
}

Probes::Scope Probes::in_call(const dsl::Expr& expr, const dsl::Call& call,
                              const std::vector<Tensor>& arguments) {
  if (is_off()) return {};
  Context inner = context_;
  if (call.function->is_library) {
    Operands scalars;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      if (arguments[i].shape.empty() && !arguments[i].elements.empty())
        scalars.emplace_back(written_at(call.arguments[i]->span), arguments[i].elements[0]);
    }
    inner = at_site(expr.span, std::move(scalars));
    inner.is_in_library = true;
  } else {
    inner.loops.clear();
    if (!inner.call) inner.call = expr.span;
  }
  return {*this, std::move(inner)};
}

Probes::Scope Probes::in_loop(const dsl::Variable& index, Value value) {
  if (is_off()) return {};
  Context inner = context_;
  inner.loops.emplace_back(&index, value);
  return {*this, std::move(inner)};
}

void Probes::note(Note note, std::int64_t position, Value value) {
  if (map_ && value != Value::none)
    build_.access(Op::note, ir::Type::none, static_cast<std::int64_t>(note), build_.integer(position), value);
}

void Probes::note(Note note, Tensors& tensors, std::span<const Tensor> vectors) {
  if (!map_) return;
  std::int64_t first = 0;
  for (const Tensor& vector : vectors) {
    tensors.for_each(vector.size(), [&](Value i) {
      write_parts(build_, i, tensors.read(vector, i), [&](Value at, Value part) {
        build_.access(Op::note, ir::Type::none, static_cast<std::int64_t>(note),
                      build_(Op::add, at, build_.integer(first)), part);
      });
    });
    first += vector.size() * (is_complex(vector.type) ? 2 : 1);
  }
}

}  // namespace kernelc::lower
