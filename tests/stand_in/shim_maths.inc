// CUDA's maths functions and intrinsics, by way of the C library. They are not rounded as a GPU's are.

#define STAND_IN_UNARY(name)       \
  extern "C" double name(double);  \
  extern "C" float name##f(float); \
  inline float name(float x) { return name##f(x); }
#define STAND_IN_BINARY(name)             \
  extern "C" double name(double, double); \
  extern "C" float name##f(float, float); \
  inline float name(float x, float y) { return name##f(x, y); }

STAND_IN_UNARY(sqrt)
STAND_IN_UNARY(cbrt)
STAND_IN_UNARY(exp)
STAND_IN_UNARY(exp2)
STAND_IN_UNARY(exp10)
STAND_IN_UNARY(expm1)
STAND_IN_UNARY(log)
STAND_IN_UNARY(log2)
STAND_IN_UNARY(log10)
STAND_IN_UNARY(log1p)
STAND_IN_UNARY(sin)
STAND_IN_UNARY(cos)
STAND_IN_UNARY(tan)
STAND_IN_UNARY(asin)
STAND_IN_UNARY(acos)
STAND_IN_UNARY(atan)
STAND_IN_UNARY(sinh)
STAND_IN_UNARY(cosh)
STAND_IN_UNARY(tanh)
STAND_IN_UNARY(asinh)
STAND_IN_UNARY(acosh)
STAND_IN_UNARY(atanh)
STAND_IN_UNARY(erf)
STAND_IN_UNARY(erfc)
STAND_IN_UNARY(tgamma)
STAND_IN_UNARY(lgamma)
STAND_IN_UNARY(fabs)
STAND_IN_UNARY(floor)
STAND_IN_UNARY(ceil)
STAND_IN_UNARY(trunc)
STAND_IN_UNARY(round)
STAND_IN_UNARY(rint)
STAND_IN_UNARY(nearbyint)
STAND_IN_BINARY(pow)
STAND_IN_BINARY(atan2)
STAND_IN_BINARY(hypot)
STAND_IN_BINARY(fmod)
STAND_IN_BINARY(remainder)
STAND_IN_BINARY(fmin)
STAND_IN_BINARY(fmax)
STAND_IN_BINARY(fdim)
STAND_IN_BINARY(copysign)
STAND_IN_BINARY(nextafter)

extern "C" double fma(double, double, double);
extern "C" float fmaf(float, float, float);
extern "C" double ldexp(double, int);
extern "C" float ldexpf(float, int);
extern "C" long long llrint(double);
extern "C" long long llrintf(float);
extern "C" long long llabs(long long);
inline float fma(float x, float y, float z) { return fmaf(x, y, z); }
inline float ldexp(float x, int exponent) { return ldexpf(x, exponent); }

inline double rsqrt(double x) { return double(1 / __builtin_sqrtl(x)); }
inline float rsqrtf(float x) { return float(1 / sqrt(double(x))); }
inline float rsqrt(float x) { return rsqrtf(x); }

template <class Real>
void sincos(Real x, Real* sine, Real* cosine) {
  *sine = sin(x);
  *cosine = cos(x);
}

/// Whole quarter turns come off exactly, before pi is rounded, so the zeros are true zeros.
template <class Real>
void sincospi(Real x, Real* sine, Real* cosine) {
  const double within_turn = fmod(double(x), 2.0);
  const double quarters = rint(2 * within_turn);
  const long double angle = 3.14159265358979323846264338327950288L * (within_turn - quarters / 2);
  const Real s = Real(__builtin_sinl(angle));
  const Real c = Real(__builtin_cosl(angle));
  const int quadrant = quarters == quarters ? int(quarters) & 3 : 0;
  const Real sines[] = {s, c, 0 - s, 0 - c};
  *sine = sines[quadrant] == 0 ? copysign(Real(0), x) : sines[quadrant];
  *cosine = sines[(quadrant + 1) & 3];
}

inline void sincosf(float x, float* sine, float* cosine) { sincos(x, sine, cosine); }
inline void sincospif(float x, float* sine, float* cosine) { sincospi(x, sine, cosine); }

template <class Real>
bool isnan(Real x) {
  return __builtin_isnan(x);
}
template <class Real>
bool isinf(Real x) {
  return __builtin_isinf(x);
}
template <class Real>
bool isfinite(Real x) {
  return __builtin_isfinite(x);
}
template <class Real>
bool signbit(Real x) {
  return __builtin_signbit(x);
}

#define STAND_IN_EXTREMES(Int)                           \
  inline Int min(Int a, Int b) { return a < b ? a : b; } \
  inline Int max(Int a, Int b) { return a < b ? b : a; }

STAND_IN_EXTREMES(int)
STAND_IN_EXTREMES(unsigned)
STAND_IN_EXTREMES(long long)
STAND_IN_EXTREMES(unsigned long long)

inline float min(float a, float b) { return fminf(a, b); }
inline float max(float a, float b) { return fmaxf(a, b); }
inline double min(double a, double b) { return fmin(a, b); }
inline double max(double a, double b) { return fmax(a, b); }
inline int abs(int x) { return __builtin_abs(x); }
inline long long abs(long long x) { return llabs(x); }
inline float abs(float x) { return fabsf(x); }
inline double abs(double x) { return fabs(x); }

inline float __log2f(float x) { return log2f(x); }
inline float __logf(float x) { return logf(x); }
inline float __expf(float x) { return expf(x); }
inline float __powf(float x, float y) { return powf(x, y); }
inline float __fdividef(float x, float y) { return x / y; }
inline float __fadd_rn(float x, float y) { return x + y; }
inline float __fmul_rn(float x, float y) { return x * y; }
inline double __dadd_rn(double x, double y) { return x + y; }
inline double __dmul_rn(double x, double y) { return x * y; }

inline long long __double_as_longlong(double x) { return __builtin_bit_cast(long long, x); }
inline double __longlong_as_double(long long x) { return __builtin_bit_cast(double, x); }
inline int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
inline float __int_as_float(int x) { return __builtin_bit_cast(float, x); }
inline unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
inline float __uint_as_float(unsigned x) { return __builtin_bit_cast(float, x); }

inline unsigned __umulhi(unsigned a, unsigned b) { return unsigned((unsigned long long)a * b >> 32); }
inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  return (unsigned long long)((unsigned __int128)a * b >> 64);
}

inline int __clz(int x) { return x == 0 ? 32 : __builtin_clz(x); }
inline int __clzll(long long x) { return x == 0 ? 64 : __builtin_clzll(x); }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }

template <class T>
T __ldg(const T* address) {
  return *address;
}
