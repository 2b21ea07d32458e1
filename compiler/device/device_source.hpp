#pragma once

#include <string>

#include "compiler/print/device_printer.hpp"

namespace kernelc::device {

/// The whole CUDA source of a model's kernels, from a program that has been through `optimise_for_gpu`.
[[nodiscard]] print::DeviceProgram device_source(const SampleProgram& program);

/// The source of `DeviceCode::loop_cubin`.
[[nodiscard]] std::string loop_condition_source();

}  // namespace kernelc::device
