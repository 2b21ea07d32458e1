#pragma once

// A batch has the entries of its samples end to end. In a whole array, each sample is padded to the longest:
// with NaN, or with zeros where the type has none.

#include "study/batch.hpp"

namespace kernelc::study {

/// Gives the column's rows as they lie in a whole array, some at a time, with the number of the first.
void for_each_padded(const Batch& batch, std::size_t position, const Column& column,
                     const std::function<void(std::int64_t first, std::span<const std::byte> rows)>& take);

/// Copies rows of a whole array, from sample `first` on, into a batch's array.
void copy_without_padding(const Column& column, std::int64_t first, std::span<const std::byte> rows,
                          Array& into);

}  // namespace kernelc::study
