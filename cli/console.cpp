#include "cli/console.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <kernelc/errors.hpp>

namespace kernelc::cli {

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw Error(fmt::format("cannot write to standard output: {}", std::strerror(errno)));
  }
}

void print_diagnostics(std::string_view rendered) {
  if (rendered.empty()) return;
  std::fwrite(rendered.data(), 1, rendered.size(), stderr);
  if (!rendered.ends_with('\n')) std::fputc('\n', stderr);
}

void print_warning(std::string_view message) {
  print_diagnostics(fmt::format("kernelc: warning: {}\n", message));
}

void print_error(std::string_view message) {
  print_diagnostics(fmt::format("kernelc: error: {}\n", message));
}

}  // namespace kernelc::cli
