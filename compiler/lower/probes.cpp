#include "compiler/lower/probes.hpp"

#include <utility>

namespace kernelc::lower {
namespace {

using OperandKind = Site::Operand::Kind;

// A reference has the span of its variable's declaration, which for `t` is the model's name.
Site::Operand written_as(const dsl::Expr& expr) {
  const auto* reference = std::get_if<dsl::Reference>(&expr.node);
  return {.kind = OperandKind::expression,
          .span = expr.span,
          .shape = expr.type.shape,
          .name = reference != nullptr ? std::string_view(reference->variable->name) : ""};
}

Site::Operand called(std::string_view name) { return {.kind = OperandKind::other, .name = name}; }

}  // namespace

Probes::Probes(ir::Builder& build, const dsl::Unit* replayed) : build_(build) {
  if (replayed == nullptr) return;
  map_ = std::make_shared<SourceMap>();
  map_->unit = std::make_shared<dsl::Unit>(*replayed);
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
    const auto* fill = std::get_if<dsl::Fill>(&operands[i]->node);
    Site::Operand operand = written_as(fill != nullptr ? *fill->value : *operands[i]);
    if (!operand.shape.empty()) operand.kind = OperandKind::array;
    all.emplace_back(std::move(operand), values[i]);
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
  Operands all = {{written_as(*subscript.start), start}};
  if (subscript.end != nullptr) all.emplace_back(written_as(*subscript.end), end);
  all.emplace_back(called("its length"), length);
  return {*this, at_site(span, std::move(all))};
}

Probes::Scope Probes::at_lengths(dsl::Span span, Value one, Value other) {
  if (is_off()) return {};
  return {*this, at_site(span, {{called("one length"), one}, {called("the other"), other}})};
}

Probes::Scope Probes::at_limit(dsl::Span span, Value condition, Value limit) {
  if (is_off()) return {};
  return {*this, at_site(span, {{{.kind = OperandKind::expression, .span = span}, condition},
                                {called("max_steps"), limit}})};
}

Probes::Scope Probes::in_call(const dsl::Expr& expr, const dsl::Call& call,
                              const std::vector<Tensor>& arguments) {
  if (is_off()) return {};
  Context inner = context_;
  if (call.function->is_library) {
    Operands scalars;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      if (arguments[i].shape.empty() && !arguments[i].elements.empty())
        scalars.emplace_back(written_as(*call.arguments[i]), arguments[i].elements[0]);
    }
    inner = at_site(expr.span, std::move(scalars));
    inner.is_in_library = true;
  } else {
    inner.loops.clear();
    if (!inner.call) inner.call = expr.span;
  }
  return {*this, std::move(inner)};
}

Probes::Scope Probes::showing(const dsl::Expr& variable, Value value) {
  if (!context_.is_in_library) return {};
  return {*this, at_site(map_->sites[context_.origin.site.value_or(0)].span,
                         {{called(written_as(variable).name), value}})};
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
