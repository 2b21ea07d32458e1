#include "compiler/variant/vary_model.hpp"

#include <fmt/format.h>

#include "compiler/variant/kept_outputs.hpp"
#include "dsl/check/expr_factory.hpp"
#include "dsl/limits.hpp"
#include "support/error.hpp"

namespace kernelc::variant {
namespace {

using Role = dsl::Variable::Role;

const dsl::Expr* add_times(dsl::Model& model, dsl::ExprFactory& make) {
  if (model.sizes.size() == dsl::limits::array_sizes) {
    throw dsl::LimitExceeded{model.span,
                             fmt::format("its arrays have {} named sizes already", dsl::limits::array_sizes)};
  }
  const dsl::Variable* count = make.variable("solve.count", model.span, Role::size, {dsl::Kind::integer});
  const dsl::Variable* times =
      make.variable(times_input, model.span, Role::array, {dsl::Kind::real, {dsl::unknown_extent}});
  model.sizes.push_back(count);
  model.arrays.push_back({times, {make.reference(count)}});
  return make.reference(times);
}

const dsl::Expr* at_least_real(const dsl::Expr* value, dsl::ExprFactory& make) {
  if (value->type.kind == dsl::Kind::boolean) {
    value = make.apply(value->span, dsl::Operation::choose, dsl::Kind::integer,
                       {value, make.integer(value->span, 1), make.integer(value->span, 0)});
  }
  return make.promote(value, dsl::Kind::real);
}

}  // namespace

void vary_model(dsl::Model& model, const Variant& variant, dsl::Program& program) {
  dsl::ExprFactory make(program);
  try {
    const dsl::Expr* times = variant.saves_at_times ? add_times(model, make) : nullptr;
    for (const dsl::Variable*& output : model.outputs) {
      if (!is_kept_output(output->name)) continue;
      const dsl::Expr* value = at_least_real(output->definition, make);
      const bool is_saved = times != nullptr && !value->uses.observed && value->type.is_sized();
      dsl::Type type = value->type;
      if (is_saved) type.shape.insert(type.shape.begin(), dsl::unknown_extent);
      output =
          make.variable(output->name, output->span, is_saved ? Role::observed : Role::named, type, value);
      if (is_saved) model.saved.push_back({output, times});
    }
  } catch (const dsl::LimitExceeded& limit) {
    throw Error(fmt::format("`{}` cannot keep what is asked: {}", model.name, limit.what));
  }
}

}  // namespace kernelc::variant
