#pragma once

#include <nanobind/nanobind.h>

namespace kernelc::python {

/// Adds what <kernelc/commands.hpp> has.
void bind_commands(nanobind::module_& module);

}  // namespace kernelc::python
