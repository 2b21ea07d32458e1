// What the stand-in and the device source that it builds agree on. The shim starts with this text.
#pragma once

namespace kernelc::stand_in {

using Address = __UINTPTR_TYPE__;
using Size = __SIZE_TYPE__;

enum class Access { read, write, atomic };
/// The ways in which threads wait for each other.
enum class Meeting { ballot, any, all, shuffle, block_barrier };

struct Index {
  unsigned x, y, z;
};

/// The running thread, and its calls into the stand-in. Each module exports one, as `stand_in_link`.
struct Link {
  Index thread, block, block_size, grid_size;
  Address stack;
  Size stack_bytes;
  void (*check)(Address address, Size bytes, Access access);
  unsigned long long (*meet)(Meeting meeting, unsigned lanes, unsigned long long value, int source_lane);
  void (*set_condition)(unsigned long long handle, unsigned value);
  void (*allow_unwritten)(bool is_allowed);
};

/// Each kernel exports one, as `stand_in_kernel_NAME`.
struct KernelEntry {
  void (*call)(void* const* arguments);
  const Size* argument_bytes;  ///< ends with 0
};

}  // namespace kernelc::stand_in
