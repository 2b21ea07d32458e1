#pragma once

#include <filesystem>
#include <string_view>

#include "support/error.hpp"

/// Linux grants memory that it does not have, and kills a process that then uses it. So large needs are
/// weighed first. Bytes are doubles here, since a need may pass any integer.
namespace kernelc {

class NotEnoughMemory : public Error {
 public:
  using Error::Error;
};

/// A need below this is not worth the time that it takes to ask.
inline constexpr double least_bytes_weighed = 32 << 20;

/// The most that this process could still get, from the machine, its control groups and `ulimit -v`. Swap
/// counts, and so does all that the system can reclaim. `root` stands for `/`.
[[nodiscard]] double free_memory(const std::filesystem::path& root = "/");

/// Throws `NotEnoughMemory`, with the `hint` if there is one.
void require_memory(double bytes, std::string_view purpose, std::string_view hint = "");

}  // namespace kernelc
