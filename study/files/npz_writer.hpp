#pragma once

#include <span>

#include "runtime/array.hpp"
#include "study/files/atomic_file.hpp"

namespace kernelc::study {

struct NpzMember {
  std::string name;
  std::string npy_header;
  std::span<const std::byte> bytes;
};

/// Writes what `numpy.savez` would, straight from the arrays. The same arrays give the same bytes.
void write_npz(AtomicFile& file, std::span<const NpzMember> members);
void write_npz(AtomicFile& file, std::span<const NamedArray> arrays);

}  // namespace kernelc::study
