// Draws, and the library's functions that shape them.

#include <algorithm>

#include "compiler/lower/evaluator.hpp"

namespace kernelc::lower {

Tensor Evaluator::evaluate_node(const dsl::Draw& node, const dsl::Expr& expr) {
  using enum dsl::Draw::Form;
  const auto stream =
      static_cast<std::size_t>(std::ranges::find(drawing_names_, drawing_for_) - drawing_names_.begin());
  const Value first = flow.take_draws(stream, expr.type.size());
  const Sampler& sampler = lowering_.sampler;
  const ir::Type type = node.form == open_fraction ? ir::Type::f64 : lowering_.real;
  const Elements draw = [&](Value position) {
    const Value count = build_(Op::add, first, position);
    if (node.form == normal && !sampler.spreads(drawn_input_))
      return sampler.block(drawn_input_, drawing_for_, count).normal(type);
    const Value bits = sampler.bits(flow, drawn_input_, drawing_for_, count);
    if (node.form == fraction) return fraction_of(build_, bits, type);
    const Value u = open_fraction_of(build_, bits);
    if (node.form == open_fraction) return u;
    const Probes::Scope in_call = lowering_.probes.in_call(expr, {node.normal_quantile}, {});
    return tensors.read(call_in_f64(*node.normal_quantile, {tensors.scalar(u)}));
  };
  return sampler.spreads(drawn_input_) ? generate_in_loop(type, expr.type.shape, draw)
                                       : tensors.generate(type, expr.type.shape, draw);
}

Tensor Evaluator::generate_in_loop(ir::Type type, const Shape& shape, const Elements& elements) {
  const std::int64_t size = element_count(shape);
  if (size < 2 || size > lowering_.spills.largest_in_registers) return tensors.generate(type, shape, elements);
  const Flow::Frame frame(flow);
  const Place place = tensors.allocate_buffer(type, shape);
  flow.repeat(build_.integer(0), build_.integer(size), false, [&](Value position) {
    const Value value = elements(position);
    tensors.write(place, position, value);
  });
  return tensors.generate(type, shape, tensors.elements(tensors.freeze(place)));
}

// The constants that the two precisions share are lowered once for each.
Tensor Evaluator::call_in_f64(const dsl::Function& function, std::vector<Tensor> arguments) {
  const ir::Type own = lowering_.real;
  if (own == ir::Type::f64) return call(function, arguments);
  for (Tensor& argument : arguments) {
    if (argument.type == own) argument = tensors.scalar(build_.convert(tensors.read(argument), ir::Type::f64));
  }
  lowering_.real = ir::Type::f64;
  auto constants = std::exchange(lowering_.constants, {});
  const Tensor value = call(function, arguments);
  lowering_.constants = std::move(constants);
  lowering_.real = own;
  return value.type == ir::Type::f64 ? tensors.scalar(build_.convert(tensors.read(value), own)) : value;
}

}  // namespace kernelc::lower
