#pragma once

#include <span>

#include "cli/files/atomic_file.hpp"
#include "runtime/array.hpp"

namespace kernelc::cli {

/// Writes what `numpy.savez` would, straight from the arrays. The same arrays give the same bytes.
void write_npz(AtomicFile& file, std::span<const NamedArray> arrays);

}  // namespace kernelc::cli
