#pragma once

#include <dlfcn.h>
#include <doctest/doctest.h>

#include <cstdlib>
#include <deque>
#include <optional>
#include <string>

#include "tests/support/scoped_variable.hpp"

namespace kernelc::testing {

/// A fixture under which the GPU is the stand-in of tests/stand_in. Settings apply to models compiled after
/// them.
class StandIn {
 public:
  StandIn() {
    REQUIRE_MESSAGE(!std::string_view(KERNELC_STAND_IN).empty(), "the stand-in driver was not built");
    set("KERNELC_CUDA_DRIVER", KERNELC_STAND_IN);
    set("KERNELC_NVRTC", KERNELC_STAND_IN);
  }
  ~StandIn() {
    while (!variables_.empty()) variables_.pop_back();
  }
  StandIn(const StandIn&) = delete;
  StandIn& operator=(const StandIn&) = delete;

  void set(const char* name, const char* value) { variables_.emplace_back(name, value); }

  static long long count(const char* name) {
    return reinterpret_cast<long long (*)(const char*)>(
        dlsym(dlopen(KERNELC_STAND_IN, RTLD_NOW), "kernelc_stand_in_count"))(name);
  }

 private:
  std::deque<ScopedVariable> variables_;
};

/// For tests that judge results alone. With `KERNELC_TEST_GPU` set, they have this machine's GPU.
struct AnyGpu {
  AnyGpu() {
    if (std::getenv("KERNELC_TEST_GPU") == nullptr) stand_in.emplace();
  }

  std::optional<StandIn> stand_in;
};

}  // namespace kernelc::testing
