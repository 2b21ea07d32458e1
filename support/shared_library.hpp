#pragma once

namespace kernelc {

// `dlopen` and `dlclose`, but `fork` waits for them: a child would find the loader's lists half changed.

[[nodiscard]] void* open_shared_library(const char* path, int flags);
int close_shared_library(void* handle);

}  // namespace kernelc
