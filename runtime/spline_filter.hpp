#pragma once

#include "runtime/array.hpp"

namespace kernelc {

[[nodiscard]] Shape shape_of_coefficients(Shape shape, int order);

/// The coefficients of the periodic B-spline of `order` 2 to 5 that passes through `values`: f32 or f64, with
/// 1 to 3 axes, none of them empty. Each axis of the result is longer by `order`, and its element i is
/// coefficient i mod n, so a stencil never wraps. The bits do not depend on `threads`, which is as in
/// `RunRequest`.
[[nodiscard]] Array spline_coefficients(const void* values, DType type, const Shape& shape, int order,
                                        int threads);

/// The transpose of that. Adds to the gradient by the values that which follows from the one by the
/// coefficients, and leaves the latter in disorder. If the former `is_blank`, it stands for zeros.
void pull_back_spline(double* by_coefficients, double* by_values, bool is_blank, const Shape& shape,
                      int order, int threads);

}  // namespace kernelc
