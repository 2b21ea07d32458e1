#pragma once

#include <functional>
#include <optional>

#include "compiler/ir/term.hpp"
#include "module/description.hpp"

/// How a gradient's program finds its way in inputs, results and buffers.
namespace kernelc::gradient {

[[nodiscard]] inline ir::Type real_of(const Description& description) {
  return description.precision == Precision::f32 ? ir::Type::f32 : ir::Type::f64;
}

/// The reals that a sample has of it, unless the data decide.
[[nodiscard]] std::optional<std::int64_t> fixed_size_of(const InputInfo& input);
/// Whether each sample can afford a copy.
[[nodiscard]] bool is_small(const InputInfo& input);

/// Gives its position.
std::int64_t add_result(Description& description, ResultInfo info);

/// A complex gradient is `d/dx - i d/dy`, and likewise a cotangent. `part` is at that position in an array.
[[nodiscard]] ir::Term conjugated(ir::Term part, ir::Term position, DType array);

/// A sample's rows of a named size.
struct OwnRows {
  OwnRows(ir::Builder& build, const Description& description, std::size_t size);

  ir::Term count;
  ir::Term first;  ///< among those of all the samples, in a param that has the size
  bool is_ragged;
};

/// Where the sample's part of a param with rows begins.
[[nodiscard]] ir::Term first_own_element(ir::Builder& build, const Description& description,
                                         std::int64_t input);

[[nodiscard]] inline ir::Values joined(ir::Values first, const ir::Values& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

void for_each(ir::Builder& build, ir::Value count, const std::function<void(ir::Term)>& action);
/// Goes from `count - 1` down to 0, and gives what is carried. The lanes share the index, whatever their
/// counts.
ir::Values count_down(ir::Builder& build, ir::Term count, const ir::Values& initial,
                      const std::function<ir::Values(ir::Term index, const ir::Values& carried)>& iteration);
/// A sample takes a buffer from step to step only if its start has touched it.
void keep_between_steps(ir::Builder& build, ir::BufferId buffer);
void only_if(ir::Builder& build, ir::Value condition, const std::function<void()>& action);

}  // namespace kernelc::gradient
