#pragma once

#include "runtime/model.hpp"

namespace kernelc {

/// Writes the input's values into an array of as many elements, or fills it with a scalar. Throws `Error`,
/// naming the element, if a value does not fit the array's type. Otherwise it allocates nothing.
void convert(const Input& input, Array& converted);

}  // namespace kernelc
