#pragma once

#include <span>

#include "cli/files/atomic_file.hpp"
#include "cli/piece.hpp"

namespace kernelc::cli {

// A row for each sample and a column for each element, or two for a complex one.

void write_csv_header(AtomicFile& file, std::span<const Column> columns);
void write_csv_rows(AtomicFile& file, const Piece& piece);

}  // namespace kernelc::cli
