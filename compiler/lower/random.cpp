#include "compiler/lower/random.hpp"

#include <cmath>
#include <numbers>

namespace kernelc::lower {
namespace {

using ir::Op;
using ir::Type;
using ir::Value;

// FNV-1a, then SplitMix64's finaliser, so that like names do not get keys as close as two seeds.
std::int64_t hash_name(std::string_view name) {
  std::uint64_t hash = 0xCBF29CE484222325;
  for (const char byte : name) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001B3;
  hash = (hash ^ (hash >> 30)) * 0xBF58476D1CE4E5B9;
  hash = (hash ^ (hash >> 27)) * 0x94D049BB133111EB;
  return static_cast<std::int64_t>(hash ^ (hash >> 31));
}

// The top bits as a fraction in [0, 1). It is exact, so an f32 run sees an f64 run's draws cut short.
Value fraction(ir::Builder& build, Value bits, Type real) {
  const int kept = real == Type::f32 ? 24 : 53;
  const Value whole = build.convert(build(Op::shift_right, bits, build.integer(64 - kept)), real);
  return build(Op::multiply, whole, build.real(real, std::ldexp(1.0, -kept)));
}

}  // namespace

Value draw(ir::Builder& build, Type real, std::string_view name, Value count, bool is_normal) {
  const Value seed = build.add({Op::seed, Type::i64});
  const Value key = build(Op::bit_xor, seed, build.integer(hash_name(name)));
  const Value sample = build.add({Op::sample_index, Type::i64});
  const auto half = [&](int which) { return build.access(Op::random, Type::i64, which, key, sample, count); };
  if (!is_normal) return fraction(build, half(0), real);

  // Box and Muller's transform. The radius starts from all 53 bits in either precision, to keep the tails.
  const Value from_zero = fraction(build, half(0), Type::f64);
  const Value to_one = build.convert(build(Op::subtract, build.real(Type::f64, 1), from_zero), real);
  const Value logarithm = build.maths(dsl::Maths::log, to_one);
  const Value radius = build(Op::sqrt, build(Op::multiply, logarithm, build.real(real, -2)));
  const Value turn = fraction(build, half(1), real);
  return build(
      Op::multiply, radius,
      build.maths(dsl::Maths::cos, build(Op::multiply, turn, build.real(real, 2 * std::numbers::pi))));
}

}  // namespace kernelc::lower
