#pragma once

#include <span>

#include "study/batch.hpp"
#include "study/files/atomic_file.hpp"

namespace kernelc::study {

// A row for each sample and a column for each element, or two for a complex one.

void write_csv_header(AtomicFile& file, std::span<const Column> columns);
void write_csv_rows(AtomicFile& file, const Batch& batch);

}  // namespace kernelc::study
