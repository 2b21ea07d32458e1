#pragma once

#include <random>
#include <string>

namespace kernelc::fuzz {

/// One change to some bytes, of which there must be at least one.
[[nodiscard]] std::string mutate_bytes(std::string bytes, std::mt19937& random);
/// One change that mostly keeps the syntax whole, and so reaches the checker and the compiler.
[[nodiscard]] std::string mutate_source(std::string source, std::mt19937& random);

}  // namespace kernelc::fuzz
