#pragma once

#include "python/xla_abi.hpp"

namespace kernelc::python {

/// The function that XLA calls, for its CPU or its CUDA platform. The call's one attribute is the key of an
/// `XlaCall`. At the stage `instantiate` it makes the compiled program hold that, and at `execute` it runs
/// it.
[[nodiscard]] xla::Handler* xla_handler(bool is_on_gpu);

}  // namespace kernelc::python
