// The words that a printed program is written in: vectors with one lane for each sample.
// Before this stand `lanes`, `vectors`, `register_bytes`, `has_steps`, `lanes_may_wait`, `MaskLane` and
// `maths_table`.

using kernelc::abi::Count;
using kernelc::abi::Launch;

using u8 = unsigned char;
using i64 = long long;
using u64 = unsigned long long;
using f32 = float;
using f64 = double;

template <class T, int count = lanes>
using Vector = T __attribute__((ext_vector_type(count)));

using vi64 = Vector<i64>;
using vu64 = Vector<u64>;
using vf32 = Vector<f32>;
using vf64 = Vector<f64>;
/// All ones where true, and as wide as a real.
using mask = Vector<MaskLane>;
/// One bit for each lane.
using LaneSet = u64;

constexpr i64 least_int = -__LONG_LONG_MAX__ - 1;
constexpr f32 infinity = __builtin_inff();
constexpr f32 not_a_number = __builtin_nanf("");
constexpr LaneSet first_lanes(int count) { return ~LaneSet{0} >> (64 - count); }
constexpr LaneSet every_lane = first_lanes(lanes);

// Macros, because thousands of calls to inline would double the time to compile.
#define AS(Type, x) __builtin_convertvector(x, Type)
#define BITS(Type, x) __builtin_bit_cast(Type, x)
#define FMA __builtin_elementwise_fma
#define ABS __builtin_elementwise_abs
#define COPYSIGN __builtin_elementwise_copysign
#define SQRT __builtin_elementwise_sqrt
#define BLEND(where, a, b) (AS(decltype((a) < (a)), where) < 0 ? (a) : (b))

#define INLINE [[gnu::always_inline]] inline
#define RARELY [[unlikely]]

/// Other parts can call such a function, though it stands in a namespace with no name.
#define APART extern "C" __attribute__((noinline, visibility("hidden")))
/// Likewise a table.
#define SHARED_TABLE extern "C" __attribute__((visibility("hidden"))) const

/// Between these, `c` is each of the vectors in turn.
#define STRIP                  \
  {                            \
    Stepping* vector = &first; \
    do {                       \
      Stepping& c = *vector;
#define END_OF_STRIP                      \
  }                                       \
  while (vectors > 1 && ++vector != end); \
  }

/// Likewise for the vectors whose member `is_taken` is set. Listing them first leaves the CPU one count to
/// guess, and not a branch for each.
#define DETOUR(is_taken)                                                                               \
  {                                                                                                    \
    unsigned taking = 0;                                                                               \
    _Pragma("unroll") for (int i = 0; i < vectors; ++i) taking |= unsigned{(&first)[i].is_taken} << i; \
    for (taking &= (1U << (end - &first)) - 1; taking != 0; taking &= taking - 1) {                    \
      Stepping& c = (&first)[__builtin_ctz(taking)];
#define END_OF_DETOUR \
  }                   \
  }

template <class V>
using Lane = __remove_cvref(decltype(V{}[0]));

template <class V>
INLINE Lane<V>& lane(V& vector, int i) {
  return reinterpret_cast<Lane<V>*>(&vector)[i];
}

template <class V>
INLINE Lane<V> lane(const V& vector, int i) {
  return reinterpret_cast<const Lane<V>*>(&vector)[i];
}

template <class V>
INLINE void copy_lane(V& to, int i, const V& from, int j) {
  lane(to, i) = lane(from, j);
}

template <class V, int size>
INLINE void copy_lanes(V (&to)[size], int i, const V (&from)[size], int j) {
  for (int k = 0; k < size; ++k) copy_lane(to[k], i, from[k], j);
}

template <class V>
INLINE void swap_lane(V& a, int i, V& b, int j) {
  const Lane<V> held = lane(a, i);
  lane(a, i) = lane(b, j);
  lane(b, j) = held;
}

template <class V, int size>
INLINE void swap_lanes(V (&a)[size], int i, V (&b)[size], int j) {
  for (int k = 0; k < size; ++k) swap_lane(a[k], i, b[k], j);
}

/// A task runs with the same values on all lanes.
template <class T>
INLINE auto any_one(const T& value) {
  if constexpr (__is_arithmetic(T)) {
    return value;
  } else {
    return value[0];
  }
}

INLINE mask to_all_lanes(bool holds) { return mask(-MaskLane{holds}); }

INLINE LaneSet lanes_of(mask where) {
  using Flags = Vector<bool>;
  const Flags flags = AS(Flags, where < 0);
  LaneSet set = 0;
  __builtin_memcpy(&set, &flags, sizeof flags);
  return set & every_lane;
}

#ifdef __AVX512F__
#define held_wide
#define blend_wide BLEND
INLINE bool on_any_lane(mask where) { return lanes_of(where) != 0; }

template <int part = 0, class V>
INLINE V guess_rsqrt(V x) {
  using Register = Vector<Lane<V>, register_bytes / sizeof(Lane<V>)>;
  Register& some = reinterpret_cast<Register*>(&x)[part];
  if constexpr (sizeof(Lane<V>) == 8) {
    some = __builtin_ia32_rsqrt14pd512_mask(some, some, -1);
  } else {
    some = __builtin_ia32_rsqrt14ps512_mask(some, some, -1);
  }
  if constexpr ((part + 1) * register_bytes < sizeof(V)) return guess_rsqrt<part + 1>(x);
  return x;
}
#else
using MaskRegister = Vector<MaskLane, register_bytes / sizeof(MaskLane)>;
using MaskRegisters = MaskRegister[sizeof(mask) / register_bytes];

template <class Index, Index...>
struct Parts {};

/// Hides that each lane is all ones or all zeros. Otherwise LLVM keeps one bit of each, and with no registers
/// for such bits it packs and unpacks them around every branch.
template <int part = 0>
INLINE mask held_wide(mask where) {
#ifdef __aarch64__
  asm("" : "+w"(reinterpret_cast<MaskRegisters&>(where)[part]));
#else
  asm("" : "+x"(reinterpret_cast<MaskRegisters&>(where)[part]));
#endif
  if constexpr ((part + 1) * register_bytes < sizeof(mask)) return held_wide<part + 1>(where);
  return where;
}

// No loop over the registers: unrolling one for each of thousands of calls would take most of a compile.
template <class V, int... part>
INLINE V blend_parts(mask where, V a, V b, Parts<int, part...>) {
  using Register = Vector<Lane<V>, register_bytes / sizeof(Lane<V>)>;
  using Signs = decltype(Register{} < Register{});
  const auto signs = AS(decltype(a < a), where);
  Register* result = reinterpret_cast<Register*>(&b);
  ((result[part] = reinterpret_cast<const Signs*>(&signs)[part] < 0 ? reinterpret_cast<Register*>(&a)[part]
                                                                    : result[part]),
   ...);
  return b;
}

#define blend_wide(where, a, b) \
  blend_parts(where, a, b, __make_integer_seq<Parts, int, sizeof((a)) / register_bytes>{})

INLINE bool on_any_lane(mask where) {
  static_assert(sizeof(mask) <= 2 * register_bytes);
  const auto& parts = reinterpret_cast<const MaskRegisters&>(where);
  return __builtin_reduce_or((parts[0] | parts[sizeof(mask) / register_bytes - 1]) < 0) != 0;
}
#endif

/// The lanes of a vector that dropped their last step, to share its rare work with other vectors' lanes.
struct Waiting {
  LaneSet set;
  int limit;  ///< lanes wait only if there are fewer than this, so 0 forbids it
};

/// Which of the lanes that need rare work drop this step.
INLINE mask must_wait(mask needs_rare_work, Waiting& waiting) {
  if constexpr (!lanes_may_wait) return mask(0);
  const LaneSet set = lanes_of(needs_rare_work);
  const bool are_few = __builtin_popcountll(set) < waiting.limit;
  waiting.set = are_few ? set : 0;
  return needs_rare_work & to_all_lanes(are_few);
}

INLINE i64 shift_right(i64 a, i64 count) { return i64(u64(a) >> count); }
INLINE vi64 shift_right(vi64 a, vi64 count) { return vi64(vu64(a) >> vu64(count)); }

template <class Int>
INLINE Int quotient(Int a, Int b) {
  const Int divisor = (b == 0) | (b == -1) ? Int(1) : b;
  return b == -1 ? -a : a / divisor;
}

#if defined(__SSE4_1__) || defined(__aarch64__)
#define round_even __builtin_elementwise_roundeven
#define round_down __builtin_elementwise_floor
#define round_up __builtin_elementwise_ceil
#else
// Adding 2^52, or 2^23, pushes the fraction out of a number that is small enough to have one.
template <class V>
INLINE V round_even(V x) {
  const V limit = V(sizeof(Lane<V>) == 8 ? 0x1p52F : 0x1p23F);
  return __builtin_elementwise_copysign(ABS(x) < limit ? ABS(x) + limit - limit : ABS(x), x);
}

template <class V>
INLINE V round_down(V x) {
  const V nearest = round_even(x);
  return nearest > x ? nearest - 1 : nearest;
}

template <class V>
INLINE V round_up(V x) {
  return -round_down(-x);
}
#endif

/// SLEEF works on one register at a time.
template <int slot, class V, class... More>
INLINE V call_maths(const V& first, const More&... more) {
  using Register = Vector<Lane<V>, register_bytes / sizeof(Lane<V>)>;
  const auto part = [](const V& whole, int i) { return reinterpret_cast<const Register*>(&whole)[i]; };
  const auto function =
      reinterpret_cast<Register (*)(Register, decltype(part(more, 0))...)>(maths_table[slot]);
  V result;
#pragma unroll
  for (int i = 0; i < int(sizeof(V) / sizeof(Register)); ++i) {
    reinterpret_cast<Register*>(&result)[i] = function(part(first, i), part(more, i)...);
  }
  return result;
}

template <int slot, class V>
INLINE V call_sincos(const V& angle, V& cosine) {
  using Register = Vector<Lane<V>, register_bytes / sizeof(Lane<V>)>;
  struct Both {
    Register sine;
    Register cosine;
  };
  V sine;
#pragma unroll
  for (int i = 0; i < int(sizeof(V) / sizeof(Register)); ++i) {
    const Both both =
        reinterpret_cast<Both (*)(Register)>(maths_table[slot])(reinterpret_cast<const Register*>(&angle)[i]);
    reinterpret_cast<Register*>(&sine)[i] = both.sine;
    reinterpret_cast<Register*>(&cosine)[i] = both.cosine;
  }
  return sine;
}

/// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, SC 2011), with each 32-bit word in a 64-bit lane.
template <int half>
[[gnu::noinline]] vi64 philox(const vi64& key, const vi64& sample, const vi64& count) {
  constexpr u64 low = 0xFFFFFFFF;
  vu64 word[] = {vu64(sample), vu64(sample) >> 32, vu64(count), vu64(count) >> 32};
  vu64 round_key[] = {vu64(key), vu64(key) >> 32};
  for (int round = 0; round < 10; ++round) {
    const vu64 first = (word[0] & low) * u64{0xD2511F53};
    const vu64 second = (word[2] & low) * u64{0xCD9E8D57};
    word[0] = (second >> 32) ^ word[1] ^ round_key[0];
    word[1] = second;
    word[2] = (first >> 32) ^ word[3] ^ round_key[1];
    word[3] = first;
    round_key[0] += u64{0x9E3779B9};
    round_key[1] += u64{0xBB67AE85};
  }
  return vi64((word[2 * half] & low) | (word[2 * half + 1] << 32));
}
