#pragma once

#include "runtime/request.hpp"

namespace kernelc {

/// Writes the values of an input on the host into an array of as many elements, or fills it with a scalar.
/// Throws `Error`, naming the element, if a value does not fit the array's type. Otherwise it allocates
/// nothing.
void convert(const Input& input, Array& converted);

}  // namespace kernelc
