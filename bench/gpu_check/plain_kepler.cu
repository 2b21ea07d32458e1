// examples/kepler.dsl as one would write it by hand in CUDA, one thread for each orbit: the same tableau,
// norm, controller and first step. kernelc runs NVRTC with contraction off, so the multiply-adds are written
// out.

constexpr int stages = 13;
constexpr int elements = 6;
constexpr double end_time = 64;
constexpr double tolerance = 1e-10;
constexpr int most_attempts = 1000000;

__device__ __forceinline__ void slope(const double* y, double* k) {
  const double inverse = rsqrt(fma(y[0], y[0], fma(y[1], y[1], y[2] * y[2])));
  const double pull = -inverse * inverse * inverse;
#pragma unroll
  for (int i = 0; i < 3; ++i) {
    k[i] = y[i + 3];
    k[i + 3] = pull * y[i];
  }
}

// Takes one step to `next`, and returns the norm of its error. Once unrolled, the weights are constants and
// the zeros are gone.
__device__ __forceinline__ double attempt(const double* y, double h, double* next) {
  // Fehlberg, NASA TR R-287 (1968). The last row is b.
  constexpr double a[stages + 1][stages] = {
      {},
      {2. / 27},
      {1. / 36, 1. / 12},
      {1. / 24, 0, 1. / 8},
      {5. / 12, 0, -25. / 16, 25. / 16},
      {1. / 20, 0, 0, 1. / 4, 1. / 5},
      {-25. / 108, 0, 0, 125. / 108, -65. / 27, 125. / 54},
      {31. / 300, 0, 0, 0, 61. / 225, -2. / 9, 13. / 900},
      {2, 0, 0, -53. / 6, 704. / 45, -107. / 9, 67. / 90, 3},
      {-91. / 108, 0, 0, 23. / 108, -976. / 135, 311. / 54, -19. / 60, 17. / 6, -1. / 12},
      {2383. / 4100, 0, 0, -341. / 164, 4496. / 1025, -301. / 82, 2133. / 4100, 45. / 82, 45. / 164,
       18. / 41},
      {3. / 205, 0, 0, 0, 0, -6. / 41, -3. / 205, -3. / 41, 3. / 41, 6. / 41},
      {-1777. / 4100, 0, 0, -341. / 164, 4496. / 1025, -289. / 82, 2193. / 4100, 51. / 82, 33. / 164,
       12. / 41, 0, 1},
      {0, 0, 0, 0, 0, 34. / 105, 9. / 35, 9. / 35, 9. / 280, 9. / 280, 0, 41. / 840, 41. / 840},
  };
  double k[stages][elements];
  slope(y, k[0]);
#pragma unroll
  for (int row = 1; row <= stages; ++row) {
#pragma unroll
    for (int i = 0; i < elements; ++i) {
      double sum = -0.0;
#pragma unroll
      for (int j = 0; j < stages; ++j) {
        if (a[row][j] != 0) sum = fma(a[row][j], k[j][i], sum);
      }
      next[i] = fma(h, sum, y[i]);
    }
    if (row < stages) slope(next, k[row]);
  }

  double largest = 0;
#pragma unroll
  for (int i = 0; i < elements; ++i) {
    const double error = h * (41. / 840) * (k[11][i] + k[12][i] - k[0][i] - k[10][i]);
    largest = fmax(largest, fabs(error) / fma(tolerance, fmax(fabs(y[i]), fabs(next[i])), tolerance));
  }
  return largest;
}

// `r` and `v` hold the first state, and then the last.
extern "C" __global__ void plain_kepler(long long orbits, double* r, double* v, long long* accepted,
                                        long long* rejected, unsigned char* status) {
  const long long orbit = static_cast<long long>(blockIdx.x) * blockDim.x + threadIdx.x;
  if (orbit >= orbits) return;
  double y[elements];
#pragma unroll
  for (int i = 0; i < 3; ++i) {
    y[i] = r[3 * orbit + i];
    y[i + 3] = v[3 * orbit + i];
  }

  double t = 0;
  double h = 1;
  int attempts = 0;
  int steps = 0;
  for (; t < end_time && attempts < most_attempts; ++attempts) {
    const bool is_last = h >= end_time - t;
    if (is_last) h = end_time - t;
    double next[elements];
    const double error = attempt(y, h, next);
    const bool is_accepted = error <= 1;
    if (is_accepted) {
#pragma unroll
      for (int i = 0; i < elements; ++i) y[i] = next[i];
      t = is_last ? end_time : t + h;
      ++steps;
    }
    const float power = exp2f(log2f(static_cast<float>(error)) * (is_accepted ? -1.F / 9 : -1.F / 8));
    h *= fminf(fmaxf(0.9F * power, 0.2F), 5.F);
  }

#pragma unroll
  for (int i = 0; i < 3; ++i) {
    r[3 * orbit + i] = y[i];
    v[3 * orbit + i] = y[i + 3];
  }
  accepted[orbit] = steps;
  rejected[orbit] = attempts - steps;
  status[orbit] = t < end_time ? 2 : 0;  // max_steps or ok
}
