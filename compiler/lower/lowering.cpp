#include "compiler/lower/lowering.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

namespace kernelc::lower {

DType storage_of(ir::Type type) {
  switch (type) {
    case ir::Type::i64: return DType::i64;
    case ir::Type::f32: return DType::f32;
    case ir::Type::f64: return DType::f64;
    case ir::Type::c64: return DType::c64;
    case ir::Type::c128: return DType::c128;
    case ir::Type::none:
    case ir::Type::boolean: break;
  }
  return DType::boolean;
}

Lowering::Lowering(const dsl::Unit& unit, Precision precision, bool is_for_replay)
    : real(precision == Precision::f32 ? ir::Type::f32 : ir::Type::f64),
      description{.name = unit.name, .precision = precision},
      build(is_for_replay),
      while_iterations(build.integer(default_max_steps)),
      probes(build, is_for_replay ? &unit : nullptr) {}

ir::Type Lowering::type_of(dsl::Kind kind) const {
  if (kind >= dsl::Kind::real) return kind == dsl::Kind::real ? real : complex_of(real);
  return kind == dsl::Kind::integer ? ir::Type::i64 : ir::Type::boolean;
}

Value Lowering::constant(dsl::Kind kind, const dsl::Number& number) {
  if (kind != dsl::Kind::real) return build.constant(type_of(kind), {*number.to_int()});
  return build.real(real, real == ir::Type::f32 ? number.to_f32() : number.to_f64());
}

Value Lowering::missing(ir::Type type) {
  if (!is_real(part_type(type))) return build.constant(type, {});
  const Value nan = build.real(part_type(type), std::numeric_limits<double>::quiet_NaN());
  return is_complex(type) ? build.pair(nan, nan) : nan;
}

void Lowering::refuse_certain(Value fault) {
  const std::optional<ir::Scalar> known = build.known(fault);
  if (!known || known->bits == 0 || sites[known->bits].is_meant) return;
  errors.push_back({sites[known->bits].span, "always-invalid", std::string(sites[known->bits].what),
                    "every sample would fail here; check the ranges of the loops around it"});
}

std::int64_t Lowering::add_refusal(const std::string& array, std::string_view reason) {
  const std::string text =
      array.empty() ? std::string(reason) : fmt::format("a table made from `{}` is unfit: {}", array, reason);
  std::vector<std::string>& refusals = description.refusals;
  if (std::ranges::count(refusals, text) == 0) refusals.push_back(text);
  return std::ranges::find(refusals, text) - refusals.begin();
}

std::int64_t Lowering::add_input(InputInfo info, ir::Type type) {
  info.type = storage_of(type);
  description.inputs.push_back(std::move(info));
  return std::ssize(description.inputs) - 1;
}

Rows Lowering::rows_of(const Tensor& value, dsl::Span span, std::string_view what) {
  const auto found = std::ranges::find(sizes, value.view->extents[0], &Rows::count);
  if (found != sizes.end()) return *found;
  errors.push_back(
      {span, "shape", fmt::format("the number of these {} is not one of the named sizes", what),
       "use a whole `array` or `param`, or a whole column of one, with NaN for what does not count"});
  return sizes.emplace_back(Rows{sizes.size(), value.view->extents[0]});
}

SampleProgram Lowering::finish(dsl::Diagnostics& diagnostics) {
  for (dsl::Diagnostic& error : errors) diagnostics.report(std::move(error));
  return {std::move(description), build.finish(), probes.finish(sites), gradient_tangents};
}

}  // namespace kernelc::lower
