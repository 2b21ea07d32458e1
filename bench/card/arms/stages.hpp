#pragma once

#include "bench/card/arms/native.hpp"

namespace kernelc::card {

/// y + h * (weights . k). Once inlined and unrolled, the weights are constants and the zeros are gone.
template <std::size_t size, std::size_t stages>
[[gnu::always_inline]] inline Vector<size> advance(Vector<size> y, double h, const Vector<stages>& weights,
                                                   const std::array<Vector<size>, stages>& k) {
#pragma GCC unroll 6
  for (std::size_t i = 0; i < size; ++i) {
    double sum = -0.0;  // unlike 0.0, adding to it folds away
#pragma GCC unroll 13
    for (std::size_t j = 0; j < stages; ++j) {
      if (weights[j] != 0) sum += weights[j] * k[j][i];
    }
    y[i] += h * sum;
  }
  return y;
}

}  // namespace kernelc::card
