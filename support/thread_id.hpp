#pragma once

#include <sys/syscall.h>
#include <unistd.h>

namespace kernelc {

/// `gettid`, which glibc has only from 2.30 on.
[[nodiscard]] inline pid_t thread_id() { return static_cast<pid_t>(syscall(SYS_gettid)); }

[[nodiscard]] inline bool is_main_thread() { return thread_id() == getpid(); }

}  // namespace kernelc
