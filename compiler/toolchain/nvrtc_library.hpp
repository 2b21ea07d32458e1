#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

namespace kernelc {

/// One copy of NVRTC, opened at run time. It stays loaded until the process ends. Only kernelc-nvrtc
/// compiles with it: opening it and asking what it is have no effect on signals.
struct NvrtcLibrary {
  using Result = int;  ///< 0 is success
  using Program = struct OpaqueNvrtcProgram*;

  /// The two calls that fetch one product of a compilation.
  struct Product {
    Result (*size)(Program, std::size_t*) = nullptr;
    Result (*copy)(Program, char*) = nullptr;
  };

  /// Throws `Error`, with the reason alone, unless `name` is NVRTC 12 or 13.
  explicit NvrtcLibrary(const std::string& name);

  std::filesystem::path file;
  int major = 0;
  int minor = 0;
  std::vector<int> architectures;  ///< ascending, and never empty

  Result (*create_program)(Program*, const char* source, const char* name, int headers,
                           const char* const* header_texts, const char* const* header_names) = nullptr;
  Result (*compile_program)(Program, int count, const char* const* options) = nullptr;
  const char* (*error_string)(Result) = nullptr;
  Product log;
  Product cubin;
  Product ptx;
};

}  // namespace kernelc
