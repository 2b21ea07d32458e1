// examples/pixel.dsl by MINPACK's `lmder`, with the Jacobian by hand. A sample's inputs are its counts.

#include <cminpack-1/cminpack.h>

#include <algorithm>
#include <cmath>

#include "bench/card/arms/native.hpp"

// So that g++ calls glibc's vector form.
extern "C" {
#pragma omp declare simd notinbranch
double exp(double) noexcept;  // NOLINT(readability-redundant-declaration)
}

namespace kernelc::card {
namespace {

constexpr int bins = 32;
constexpr int unknowns = 3;

struct Pixel {
  const Vector<bins>& counts;
  Vector<bins> weights;
  Vector<bins> decays;  ///< at the last point tried, which is where a Jacobian is asked for
};

double time_of(int bin) { return 0.125 + 0.25 * bin; }

int evaluate(void* context, int /*rows*/, int /*columns*/, const double* point, double* residuals,
             double* jacobian, int /*stride*/, int wanted) {
  Pixel& pixel = *static_cast<Pixel*>(context);
  const Vector<bins>& weights = pixel.weights;
  Vector<bins>& decays = pixel.decays;
  const double amplitude = point[0];
  const double rate = 1 / point[1];
  const double background = point[2];
  if (wanted == 1) {
#pragma omp simd
    for (int i = 0; i < bins; ++i) {
      decays[i] = std::exp(-time_of(i) * rate);
      residuals[i] = (amplitude * decays[i] + background - pixel.counts[i]) * weights[i];
    }
    return 0;
  }
#pragma omp simd
  for (int i = 0; i < bins; ++i) {
    jacobian[i] = decays[i] * weights[i];
    jacobian[bins + i] = amplitude * rate * rate * time_of(i) * decays[i] * weights[i];
    jacobian[2 * bins + i] = weights[i];
  }
  return 0;
}

}  // namespace

void solve(std::int64_t count, const void* start, void* end, Steps* steps, double tolerance, int threads) {
  solve_each<bins, unknowns>(
      count, start, end, steps, threads, [&](const Vector<bins>& counts, Vector<unknowns>& point) {
        Pixel pixel{counts, {}, {}};
        for (int i = 0; i < bins; ++i) pixel.weights[i] = 1 / std::sqrt(counts[i] + 1);
        point = {std::ranges::max(counts), 2, 1};
        Vector<bins> residuals;
        Vector<std::size_t{bins} * unknowns> jacobian;
        Vector<5 * unknowns + bins> work;
        std::array<int, unknowns> pivots;
        lmder1(evaluate, &pixel, bins, unknowns, point.data(), residuals.data(), jacobian.data(), bins,
               tolerance, pivots.data(), work.data(), static_cast<int>(work.size()));
        return Steps{};
      });
}

}  // namespace kernelc::card
