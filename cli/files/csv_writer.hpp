#pragma once

#include <span>

#include "cli/files/atomic_file.hpp"
#include "runtime/array.hpp"

namespace kernelc::cli {

/// A row for each sample and a column for each element, or two for a complex one. The arrays' first axes
/// are the same samples.
void write_csv(AtomicFile& file, std::span<const NamedArray> arrays);

}  // namespace kernelc::cli
