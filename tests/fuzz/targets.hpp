#pragma once

#include <string_view>

/// Each gives any bytes to one of kernelc's parsers, and uses what comes out. It returns whether they were
/// taken, and throws only if they met a bug.
namespace kernelc::fuzz {

/// Source, through to printed code for a device that its length chooses.
bool try_dsl(std::string_view bytes);
/// As a file of samples, and as a table.
bool try_csv(std::string_view bytes);
bool try_npy(std::string_view bytes);
/// As a module's description, and as the archive around it.
bool try_description(std::string_view bytes);

}  // namespace kernelc::fuzz
