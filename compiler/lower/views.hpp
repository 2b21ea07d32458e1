#pragma once

#include "compiler/lower/lowering.hpp"

namespace kernelc::lower {

/// The whole of an array or a table of the run.
[[nodiscard]] Tensor view_of_input(std::int64_t input, ir::Type type, Shape shape, Values extents,
                                   std::string origin);

/// Any array, as a view.
[[nodiscard]] Tensor as_view(Lowering& lowering, const Tensor& tensor);

/// What `operands` are made into by `what`, with a key if they all have one.
[[nodiscard]] View derived_view(const ir::Builder& build, std::string_view what,
                                std::span<const Tensor> operands);

[[nodiscard]] inline Tensor as_tensor(ir::Type type, Shape shape, View view) {
  return {.type = type, .shape = std::move(shape), .view = std::make_shared<const View>(std::move(view))};
}

}  // namespace kernelc::lower
