#include "compiler/solve/problem/constraints.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/solve/linear/matching.hpp"

namespace kernelc::solve {
namespace {

// Exchanging rows takes code that grows as the cube of this.
constexpr std::size_t largest_block = 12;

std::string name_of_element(const dsl::Model& model, std::int64_t position) {
  auto state = model.states.begin();
  while (position >= state->value->type.size()) position -= state++->value->type.size();
  return element_name(*state->value, position);
}

dsl::Diagnostic high_index(dsl::Span constraint, bool reads_algebraic, const std::string& left_over) {
  return {constraint, "index",
          fmt::format("the system's index is above 1: {}, so no constraint determines `{}`",
                      reads_algebraic ? "the other constraints determine all that this one reads"
                                      : "this constraint reads no state that lacks an equation",
                      left_over),
          "differentiate the constraint by `t`, and put the equations in, until that state appears in it"};
}

}  // namespace

Constraints::Constraints(Ode& ode, lower::Lowering& lowering, const Tensor& example)
    : build_(lowering.build) {
  const dsl::Model& model = ode.model();
  for (const dsl::State& state : model.states)
    is_algebraic_.insert(is_algebraic_.end(), state.is_algebraic.begin(), state.is_algebraic.end());
  const Pattern all = sparsity_of(lowering, example, ode.size(), [&](const Tensor& y) {
    return ode.right_side(build_.placeholder(example.type), y).slope;
  });
  Pattern pattern(all.size());
  for (std::int64_t row = 0; row < std::ssize(all); ++row) {
    if (!is_algebraic_[row]) pattern[row] = {row};
    for (const std::int64_t column : all[row]) {
      if (is_algebraic_[row] && is_algebraic_[column]) pattern[row].push_back(column);
    }
  }
  const Matching matching = match_rows(pattern);
  element_for_ = matching.column_of_row;
  for (const std::int64_t row : matching.unmatched_rows) {
    const auto number = std::count(is_algebraic_.begin(), is_algebraic_.begin() + row, true);
    lowering.errors.push_back(high_index(model.constraints[number], !pattern[row].empty(),
                                         name_of_element(model, element_for_[row])));
  }
  blocks_ = diagonal_blocks(pattern, matching);
  std::erase_if(blocks_, [](const auto& block) { return block.size() == 1 || block.size() > largest_block; });

  ir::Buffer algebraic{ir::Type::boolean, ode.size()};
  ir::Buffer rows{ir::Type::i64, ode.size(), std::vector<ir::Scalar>(ode.size())};
  for (std::int64_t i = 0; i < ode.size(); ++i) {
    algebraic.contents.push_back({is_algebraic_[i] ? 1 : 0});
    rows.contents[element_for_[i]] = {i};
  }
  algebraic_table_ = build_.add_buffer(std::move(algebraic));
  row_table_ = build_.add_buffer(std::move(rows));
}

ir::Term Constraints::is_algebraic(Value position) const {
  return {build_, build_.load(algebraic_table_, position)};
}

ir::Term Constraints::row_for(Value element) const { return {build_, build_.load(row_table_, element)}; }

}  // namespace kernelc::solve
