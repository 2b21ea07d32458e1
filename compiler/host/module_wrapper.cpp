#include "compiler/host/module_wrapper.hpp"

#include <fmt/format.h>

#include "compiler/toolchain/host_toolchain.hpp"

namespace kernelc::host {
namespace {

// A function, since the size of an exported array would be fixed in each program that links it.
constexpr std::string_view layout = R"(
extern "C" [[gnu::visibility("default")]] const void* {symbol}(decltype(sizeof 0)* size) {{
  static const char archive[] = "{bytes}";
  *size = sizeof archive - 1;
  return archive;
}}
)";

}  // namespace

std::string wrap_module(std::string_view archive, const std::string& symbol, const std::string& file_name) {
  std::string escaped;
  for (const unsigned char byte : archive) fmt::format_to(std::back_inserter(escaped), "\\{:o}", byte);
  return compile_host_source(fmt::format(layout, fmt::arg("symbol", symbol), fmt::arg("bytes", escaped)),
                             native_isas().back(), HostOutput::shared_object, {.soname = file_name});
}

}  // namespace kernelc::host
