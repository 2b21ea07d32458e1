// Between the arrays of Python and those of the C++ API.
#pragma once

#include <nanobind/nanobind.h>

#include <kernelc/arrays.hpp>

namespace kernelc::python {

/// Each takes a NumPy array or a DLPack capsule, and adds to `owners` what must outlive the result.
[[nodiscard]] Input as_input(const std::string& name, nanobind::handle array,
                             std::vector<std::shared_ptr<void>>& owners);
[[nodiscard]] Output as_output(const std::string& name, nanobind::handle array,
                               std::vector<std::shared_ptr<void>>& owners);

/// Over the same memory, which `owner` keeps. Text comes as its code points, in `uint32`.
[[nodiscard]] nanobind::object as_numpy(const kernelc_result& result, nanobind::handle owner,
                                        bool is_read_only = false);
[[nodiscard]] const char* numpy_name(std::int32_t type);

}  // namespace kernelc::python
