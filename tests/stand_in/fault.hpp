#pragma once

#include <cuda.h>
#include <fmt/format.h>

#include <stdexcept>
#include <utility>

namespace kernelc::stand_in {

/// Why a call fails. The call returns the code, and `cuGetErrorString` then gives the message.
class Fault : public std::runtime_error {
 public:
  template <class... Values>
  Fault(CUresult code, fmt::format_string<Values...> format, Values&&... values)
      : std::runtime_error(fmt::format(format, std::forward<Values>(values)...)), code_(code) {}

  [[nodiscard]] CUresult code() const { return code_; }

 private:
  CUresult code_;
};

inline void require(bool holds, const char* rule) {
  if (!holds) throw Fault(CUDA_ERROR_INVALID_VALUE, "{}", rule);
}

}  // namespace kernelc::stand_in
