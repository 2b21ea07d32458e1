#pragma once

#include "runtime/cpu/parallel.hpp"

namespace kernelc {

/// `#pragma omp parallel num_threads(threads)`, by the ABI of GNU's libgomp. LLVM's OpenMP and Intel's abort
/// if they meet, so neither can be brought into someone else's process. Throws `Error` if there is no
/// libgomp.
void run_openmp_region(int threads, const TeamWork& work);

}  // namespace kernelc
