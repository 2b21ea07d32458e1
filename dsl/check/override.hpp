#pragma once

#include <utility>

namespace kernelc::dsl {

/// Gives a variable another value until the end of a C++ scope.
template <class T>
class [[nodiscard]] Override {
 public:
  Override(T& place, T value) : place_(place), saved_(std::exchange(place, std::move(value))) {}
  ~Override() { place_ = std::move(saved_); }
  Override(const Override&) = delete;
  Override& operator=(const Override&) = delete;

 private:
  T& place_;
  T saved_;
};

}  // namespace kernelc::dsl
