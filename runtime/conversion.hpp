#pragma once

#include "runtime/request.hpp"

namespace kernelc {

/// Writes the values of an input on the host into an array of as many elements, or fills it with a scalar.
/// Throws `Error`, naming the element, if a value does not fit the array's type. Otherwise it allocates
/// nothing. If the input is a block of a larger one, `first_element` says where it starts.
void convert(const Input& input, Array& converted, std::int64_t first_element = 0);

}  // namespace kernelc
