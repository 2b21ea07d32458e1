// CUDA's own f64 sin and cos reduce a huge argument in local memory, which gives every kernel that calls them
// a stack frame. These reduce it in registers, and add about half an ulp to the error of `sincospi`.

/// `quarter_turns` times pi/2, plus `half_turns` times pi, plus `residue`, which is too small to need its
/// square.
struct Angle {
  int quarter_turns;
  f64 half_turns;
  f64 residue;
};

// pi/2 as a sum.
constexpr f64 half_pi_high = 1.5707963267948966;
constexpr f64 half_pi_middle = 6.123233995736766e-17;
constexpr f64 half_pi_low = -1.4973849048591698e-33;
constexpr f64 inverse_pi = 0.3183098861837907;

/// The bits of 2/pi. The binary point follows the first word.
__device__ const u64 two_over_pi[] = {
    0x0000000000000000, 0xA2F9836E4E441529, 0xFC2757D1F534DDC0, 0xDB6295993C439041, 0xFE5163ABDEBBC561,
    0xB7246E3A424DD2E0, 0x06492EEA09D1921C, 0xFE1DEB1CB129A73E, 0xE88235F52EBB4484, 0xE99C7026B45F7E41,
    0x3991D639835339F4, 0x9C845F8BBDF9283B, 0x1FF897FFDE05980F, 0xEF2F118B5A0A6D1F, 0x6D367ECF27CB09B7,
    0x4F463F669E5FEA2D, 0x7527BAC7EBE5F17B, 0x3D0739F78A5292EA, 0x6BFB5FB11F8D5D08, 0x56033046FC7B6BAB};

/// Cody and Waite's reduction, for |x| below 2^30.
INLINE Angle reduce_moderate(f64 x) {
  const f64 turns = rint(x * (2 * inverse_pi));
  const f64 exact = fma(-turns, half_pi_high, x);
  const f64 middle = turns * half_pi_middle;
  const f64 head = exact - middle;
  const f64 tail = fma(-turns, half_pi_low, ((exact - head) - middle) - fma(turns, half_pi_middle, -middle));
  const f64 half_turns = head * inverse_pi;
  return {int(turns), half_turns,
          fma(half_turns, -2 * half_pi_middle, fma(half_turns, -2 * half_pi_high, head)) + tail};
}

INLINE u64 bits_of_two_over_pi(int first) {
  return (two_over_pi[first / 64] << (first % 64)) | (two_over_pi[first / 64 + 1] >> 1 >> (63 - first % 64));
}

/// Payne and Hanek's: of 2/pi, the bits before a window of 192 add only whole turns, and those after add
/// nothing.
OUT_OF_LINE Angle reduce_huge(f64 x) {
  const u64 bits = u64(__double_as_longlong(x));
  const int biased_exponent = int(bits >> 52) & 0x7FF;
  if (biased_exponent == 0x7FF) return {0, x - x, 0};
  const u64 significand = (bits & ((u64{1} << 52) - 1)) | (u64{1} << 52);
  const int first = biased_exponent - 1075 + 62;
  const u64 window_middle = bits_of_two_over_pi(first + 64);
  const u64 window_low = bits_of_two_over_pi(first + 128);

  // The product counts quarter turns, with two bits before the point.
  const u64 carried = __umul64hi(significand, window_low);
  const u64 middle = significand * window_middle + carried;
  const u64 high =
      significand * bits_of_two_over_pi(first) + __umul64hi(significand, window_middle) + (middle < carried);
  const int nearest = int((high + (u64{1} << 61)) >> 62);

  // What is left over is signed, and goes exactly into three reals.
  const f64 coarse = f64(i64(high << 2) >> 11) * 0x1p-53;
  const f64 fine = f64(((high & 0x1FF) << 44) | (middle >> 20)) * 0x1p-106;
  const f64 finest = f64(middle & 0xFFFFF) * 0x1p-126;
  const f64 head = coarse + fine;
  const f64 tail = ((coarse - head) + fine) + finest;
  const int sign = x < 0 ? -1 : 1;
  return {sign * nearest, sign * 0.5 * head, sign * half_pi_high * tail};
}

/// sin(x + quarter_turns * pi/2)
INLINE f64 shifted_sine(f64 x, int quarter_turns) {
  const Angle angle = fabs(x) < 0x1p30 ? reduce_moderate(x) : reduce_huge(x);
  f64 s = 0;
  f64 c = 0;
  sincospi(angle.half_turns, &s, &c);
  const int quadrant = angle.quarter_turns + quarter_turns;
  const f64 value = (quadrant & 1) == 0 ? fma(angle.residue, c, s) : fma(-angle.residue, s, c);
  return (quadrant & 2) == 0 ? value : -value;
}

INLINE f64 sine(f64 x) { return fabs(x) < 0x1p-27 ? x : shifted_sine(x, 0); }
INLINE f64 cosine(f64 x) { return shifted_sine(x, 1); }
