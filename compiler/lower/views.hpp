#pragma once

#include "compiler/lower/lowering.hpp"

namespace kernelc::lower {

/// The index if it lies on the axis, else 0. The builder drops the test where it can prove it.
[[nodiscard]] Value clamped(ir::Builder& build, Value index, Value extent);

/// The whole of an array or a table of the run.
[[nodiscard]] Tensor view_of_input(std::int64_t input, ir::Type type, Shape shape, Values extents,
                                   std::string origin);

/// Any array, as a view.
[[nodiscard]] Tensor as_view(Lowering& lowering, const Tensor& tensor);

/// What `operands` are made into by `what`, with a key if they all have one.
[[nodiscard]] View derived_view(Lowering& lowering, std::string_view what, std::span<const Tensor> operands);

/// An element that is read again straight away is not lowered again, or a chain of `let`s would take
/// exponential time.
[[nodiscard]] Tensor as_tensor(ir::Type type, Shape shape, View view);

}  // namespace kernelc::lower
