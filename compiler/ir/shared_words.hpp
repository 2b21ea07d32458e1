#pragma once

#include <cstddef>
#include <cstdint>

#include "module/abi.hpp"

/// Where `publish` and `prepared` find the members of `abi::Shared`.
namespace kernelc::ir::shared_words {

inline constexpr std::int64_t refusal = offsetof(abi::Shared, refusal) / sizeof(abi::Count);
inline constexpr std::int64_t extents = offsetof(abi::Shared, extents) / sizeof(abi::Count);
inline constexpr std::int64_t values = offsetof(abi::Shared, values) / sizeof(abi::Count);

}  // namespace kernelc::ir::shared_words
