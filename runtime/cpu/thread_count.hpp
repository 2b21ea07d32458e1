#pragma once

namespace kernelc {

/// The threads that a run takes unless told otherwise, at least 1: the least of the CPUs in the process's
/// affinity mask, its cgroup quota rounded up, and OMP_NUM_THREADS.
[[nodiscard]] int default_thread_count();

}  // namespace kernelc
