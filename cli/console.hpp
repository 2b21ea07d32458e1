#pragma once

#include <string_view>

namespace kernelc::cli {

/// Writes to standard output and flushes it. Throws `Error` if that fails.
void print(std::string_view text);

/// These write to standard error, whose failure there is nowhere to report.
void print_diagnostics(std::string_view rendered);
void print_warning(std::string_view message);
void print_error(std::string_view message);

}  // namespace kernelc::cli
