// Between the arrays of Python and those of the C++ API.
#pragma once

#include <nanobind/nanobind.h>

#include <kernelc/arrays.hpp>
#include <tuple>

namespace kernelc::python {

/// An array on the GPU: its address, its type as NumPy names it, its shape, and its strides as in `Input`.
using GpuLayout = std::tuple<std::uintptr_t, std::string, Shape, Shape>;

/// The layout and the flags of a DLPack capsule. The capsule is left unused, so it still owns the memory.
[[nodiscard]] std::pair<GpuLayout, std::uint64_t> read_capsule(const std::string& name,
                                                               nanobind::handle capsule);

/// Each takes a NumPy array or a `GpuLayout`, and adds to `owners` what must outlive the result.
[[nodiscard]] Input as_input(const std::string& name, nanobind::handle array,
                             std::vector<std::shared_ptr<void>>& owners);
[[nodiscard]] Output as_output(const std::string& name, nanobind::handle array,
                               std::vector<std::shared_ptr<void>>& owners);

/// A dense input on the host, with a copy of its values that no longer needs Python.
[[nodiscard]] Input with_own_values(Input input);

/// Over the same memory, which `owner` keeps. Text comes as its code points, in `uint32`.
[[nodiscard]] nanobind::object as_numpy(const kernelc_result& result, nanobind::handle owner,
                                        bool is_read_only = false);
[[nodiscard]] const char* numpy_name(std::int32_t type);

}  // namespace kernelc::python
