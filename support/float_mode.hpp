#pragma once

#include <cfenv>
#include <cstring>

namespace kernelc {

/// While it lives, this thread rounds to nearest, keeps subnormal numbers and traps on nothing, whatever the
/// program around kernelc has chosen. Linking with `-ffast-math` is enough to choose otherwise.
class DefaultFloatMode {
 public:
  // The whole environment is slow to save, so the modes are compared first.
  DefaultFloatMode() {
    femode_t callers{};
    femode_t usual{};
    fegetmode(&callers);
    fesetmode(FE_DFL_MODE);
    fegetmode(&usual);
    differs_ = std::memcmp(&callers, &usual, sizeof usual) != 0;
    if (!differs_) return;
    fesetmode(&callers);
    std::fegetenv(&environment_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultFloatMode() {
    if (differs_) std::fesetenv(&environment_);
  }
  DefaultFloatMode(const DefaultFloatMode&) = delete;
  DefaultFloatMode& operator=(const DefaultFloatMode&) = delete;

 private:
  bool differs_;
  std::fenv_t environment_{};
};

}  // namespace kernelc
