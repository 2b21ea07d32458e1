#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "module/isa.hpp"
#include "support/error.hpp"

namespace kernelc {

enum class HostOutput { shared_object, assembly };

struct HostOptions {
  std::string soname;  ///< for a shared object that programs will link
  Interruption interruption;
};

/// Compiles C++ that includes no header, in the helper program that holds Clang, LLVM and LLD.
/// Throws `Error` if the helper is missing, crashes, hangs or refuses the source.
[[nodiscard]] std::string compile_host_source(std::string_view source, Isa isa, HostOutput output,
                                              const HostOptions& options = {});

/// The LLVM release that the helper was built with. Known without running it.
[[nodiscard]] std::string_view host_toolchain_version();

[[nodiscard]] std::optional<std::filesystem::path> find_compile_helper();

}  // namespace kernelc
