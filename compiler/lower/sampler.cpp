#include "compiler/lower/sampler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "compiler/lower/lowering.hpp"
#include "compiler/lower/point_sets.hpp"

namespace kernelc::lower {
namespace {

using ir::Term;

/// The most draws that one evaluation makes. It is infinite if the data decide.
double most_draws(const dsl::Expr& expr) {
  if (!expr.uses.draw) return 0;
  if (std::holds_alternative<dsl::Draw>(expr.node)) return static_cast<double>(expr.type.size());
  double draws = 0;
  for (const dsl::Expr* part : parts_of(expr)) draws += part != nullptr ? most_draws(*part) : 0;
  const dsl::Iteration* loop = nullptr;
  if (const auto* generate = std::get_if<dsl::Generate>(&expr.node)) loop = &generate->iteration;
  if (const auto* reduce = std::get_if<dsl::ReduceTerms>(&expr.node)) loop = &reduce->iteration;
  if (loop == nullptr || draws == 0) return draws;
  const dsl::Extremes index = loop->extremes_of_index();
  return index.most < index.least ? 0 : draws * (index.most - index.least + 1);
}

// Scrambles take their keys from counts that no draw reaches.
Value count_of_scramble(ir::Builder& build, Value count) {
  return build(Op::subtract, build.integer(-1), count);
}

}  // namespace

Value Sampler::read_input(std::string name) {
  const std::int64_t input =
      lowering_.add_input({.name = std::move(name), .kind = InputInfo::Kind::solve_key}, ir::Type::i64);
  ir::Builder& build = lowering_.build;
  return build.branch(
      build.access(Op::given, ir::Type::boolean, input),
      [&] { return Values{build.access(Op::input, ir::Type::i64, input, build.integer(0))}; },
      [&] { return Values{build.integer(0)}; })[0];
}

void Sampler::add_factor(const dsl::Variable& input) {
  double draws = sampling_ == Sampling::sobol ? most_draws(*input.definition) : 0;
  if (std::isinf(draws)) {
    lowering_.errors.push_back(
        {input.span, "sampling",
         fmt::format("Sobol points need a dimension for each draw, but the data decide how many `{}` makes",
                     input.name),
         "give its loop constant ends, or use `--sampling lhs`"});
    draws = 0;
  }
  const auto dimensions = static_cast<std::int64_t>(std::min(draws, 1e12));
  factors_[&input] = {dimensions_, dimensions, lowering_.build.integer(0)};
  dimensions_ += dimensions;
}

void Sampler::plan(const dsl::Unit& unit, std::span<const dsl::Variable* const> initial_values,
                   const Variant& variant) {
  if (variant.sampling == Sampling::random && !variant.is_for_sensitivity) return;
  sampling_ = variant.sampling;
  std::vector<const dsl::Variable*> drawn = unit.params;
  drawn.insert(drawn.end(), initial_values.begin(), initial_values.end());
  std::erase_if(drawn, [](const auto* input) { return !input->definition || !input->definition->uses.draw; });
  for (const dsl::Variable* input : drawn) add_factor(*input);
  if (variant.is_for_sensitivity) plan_pick_freeze(unit, drawn);
  if (drawn.empty() && !variant.is_for_sensitivity) {
    lowering_.errors.push_back(
        {unit.span, "sampling",
         fmt::format("`{}` has no drawn input for `{}` to spread", unit.name, name_of(sampling_)),
         "only defaults and initial values are spread, as in `param u = uniform(0, 1)`", std::nullopt,
         dsl::Severity::warning});
  }
  if (drawn.empty()) return;
  if (sampling_ == Sampling::lhs) strata_ = read_input(strata_input);
  if (sampling_ != Sampling::sobol) return;

  const std::int64_t points = variant.is_for_sensitivity ? 2 : 1;
  if (points * dimensions_ > most_sobol_dimensions) {
    lowering_.errors.push_back(
        {unit.span, "sampling",
         fmt::format("the inputs of `{}` make {} draws, but Sobol points serve at most {}{}", unit.name,
                     dimensions_, most_sobol_dimensions / points, points == 2 ? " in a sensitivity study" : ""),
         "use `--sampling lhs`, which has no limit"});
    sampling_ = Sampling::random;
  } else if (dimensions_ > 0) {
    directions_ = add_sobol_directions(lowering_.build, points * dimensions_);
  }
}

void Sampler::plan_pick_freeze(const dsl::Unit& unit, std::span<const dsl::Variable* const> drawn) {
  ir::Builder& build = lowering_.build;
  const Term sample(build, build.add({Op::sample_index, ir::Type::i64}));
  const Term size = greater(Term(build, read_input(pick_freeze::group_input)), 2);
  group_ = sample / size;
  const Term place = sample - Term(build, group_) * size;
  const auto side_of = [&](std::string_view name) -> Value {
    const Term number(build, read_input(fmt::format("{}{}", pick_freeze::factor_prefix, name)));
    const Term is_exchanged = number > 0 && place.with(Op::shift_right, build.integer(1)).is(number);
    return select(is_exchanged, place + 1, place).with(Op::bit_and, build.integer(1));
  };
  for (const dsl::Variable* input : drawn) factors_.at(input).side = side_of(input->name);
  const auto is_of_statement = [&](const std::string& name) {
    return !lowering_.description.is_kernel || std::ranges::count(drawn, name, &dsl::Variable::name) == 0;
  };
  if (std::ranges::any_of(unit.drawing_names, is_of_statement))
    factors_[nullptr].side = side_of(pick_freeze::other_draws);
}

RandomBlock Sampler::block(const dsl::Variable* input, std::string_view name, Value count) const {
  ir::Builder& build = lowering_.build;
  if (group_ == Value::none) return {build, name, build.add({Op::sample_index, ir::Type::i64}), count};
  const auto factor = factors_.find(input);
  const Term side(build, factor != factors_.end() ? factor->second.side : build.integer(0));
  return {build, name, Term(build, group_) * 2 + side, count};
}

Value Sampler::bits(Flow& flow, const dsl::Variable* input, std::string_view name, Value count) const {
  const Term random = block(input, name, count).half(0);
  if (!spreads(input)) return random;
  if (sampling_ == Sampling::lhs) return latin_bits(flow, *input, count, random);
  const Factor& factor = factors_.at(input);
  if (factor.dimensions == 0) return random;
  return flow.choose(
      Term(flow.build, count) < static_cast<double>(factor.dimensions),
      [&] { return sobol_bits(flow, factor, name, count, random); }, [&]() -> Value { return random; });
}

// The sequence has 2^32 points. Those after them are the same again, under another scramble.
Value Sampler::sobol_bits(Flow& flow, const Factor& factor, std::string_view name, Value count,
                          Term random) const {
  ir::Builder& build = flow.build;
  const Term side(build, factor.side);
  Term point(build, build.add({Op::sample_index, ir::Type::i64}));
  Term replicate = point.like(0);
  if (group_ != Value::none) {
    point = Term(build, group_) / pick_freeze::replicates;
    replicate = Term(build, group_) - point * pick_freeze::replicates;
  }
  const Term scramble =
      (point.with(Op::shift_right, build.integer(sobol_digits)) * pick_freeze::replicates + replicate) * 2 + side;
  const Term dimension = side * static_cast<double>(dimensions_) + Term(build, count) +
                         static_cast<double>(factor.first_dimension);
  return scrambled_sobol(flow, *directions_, dimension, point,
                         RandomBlock(build, name, scramble, count_of_scramble(build, count)), random);
}

// Each further `strata_` samples make a hypercube of their own.
Value Sampler::latin_bits(Flow& flow, const dsl::Variable& input, Value count, Term random) const {
  ir::Builder& build = flow.build;
  const Term given(build, strata_);
  flow.raise(given < 1, Status::invalid, {input.span, "`sampling.strata` must be 1 or more"});
  const Term strata = greater(given, 1);
  Term point(build, build.add({Op::sample_index, ir::Type::i64}));
  if (group_ != Value::none) {
    const Term own = Term(build, group_) / pick_freeze::replicates;
    const Term replicate = Term(build, group_) - own * pick_freeze::replicates;
    point = (replicate * 2 + Term(build, factors_.at(&input).side)) * strata + own;
  }
  const Term cube = point / strata;
  return latin_coordinate(flow, point - cube * strata, strata,
                          RandomBlock(build, input.name, cube, count_of_scramble(build, count)), random);
}

}  // namespace kernelc::lower
