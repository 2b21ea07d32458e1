// The machine's FP64 peak: nothing but fused multiply-adds, on the widest vectors.

#include <array>
#include <cstdint>

namespace {

#if defined(__AVX512F__)
constexpr int lanes = 8;
#elif defined(__AVX__)
constexpr int lanes = 4;
#else
constexpr int lanes = 2;
#endif
using Lanes [[gnu::vector_size(sizeof(double) * lanes)]] = double;

// Enough to fill two units of latency 5, and few enough for 16 registers.
constexpr int chains = 12;

}  // namespace

/// Gives the number of operations that it made. The operands and `sum` come from outside, so nothing folds.
extern "C" double multiply_and_add(std::int64_t turns, double factor, double addend, double* sum,
                                   int threads) {
  double total = 0;
#pragma omp parallel num_threads(threads) reduction(+ : total)
  {
    std::array<Lanes, chains> values;
    for (int i = 0; i < chains; ++i) values[i] = Lanes{} + static_cast<double>(i);
    for (std::int64_t turn = 0; turn < turns; ++turn) {
#pragma GCC unroll 12
      for (Lanes& value : values) value = value * factor + addend;
    }
    for (const Lanes& value : values) {
      for (int lane = 0; lane < lanes; ++lane) total += value[lane];
    }
  }
  *sum = total;
  return 2.0 * lanes * chains * threads * static_cast<double>(turns);
}
