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

}  // namespace

// The multipliers of SplitMix64's finaliser.
ir::Term mixed_bits(ir::Builder& build, ir::Term bits) {
  for (const std::uint64_t factor : {0xBF58476D1CE4E5B9, 0x94D049BB133111EB}) {
    bits = bits.with(Op::multiply, build.integer(static_cast<std::int64_t>(factor)));
    bits = bits.with(Op::bit_xor, bits.with(Op::shift_right, build.integer(32)));
  }
  return bits;
}

RandomBlock::RandomBlock(ir::Builder& build, std::string_view name, Value sample, Value count)
    : build_(build),
      key_(build(Op::bit_xor, build.add({Op::seed, Type::i64}), build.integer(hash_name(name)))),
      sample_(sample),
      count_(count) {}

ir::Term RandomBlock::half(int which) const {
  return {build_, build_.access(Op::random, Type::i64, which, key_, sample_, count_)};
}

// Box and Muller's transform. The radius starts from all 53 bits in either precision, to keep the tails.
Value RandomBlock::normal(Type real) const {
  const Value from_zero = fraction_of(build_, half(0), Type::f64);
  const Value to_one = build_.convert(build_(Op::subtract, build_.real(Type::f64, 1), from_zero), real);
  const Value logarithm = build_.maths(dsl::Maths::log, to_one);
  const Value radius = build_(Op::sqrt, build_(Op::multiply, logarithm, build_.real(real, -2)));
  const Value turn = fraction_of(build_, half(1), real);
  return build_(
      Op::multiply, radius,
      build_.maths(dsl::Maths::cos, build_(Op::multiply, turn, build_.real(real, 2 * std::numbers::pi))));
}

Value fraction_of(ir::Builder& build, Value bits, Type real) {
  const int kept = real == Type::f32 ? 24 : 53;
  const Value whole = build.convert(build(Op::shift_right, bits, build.integer(64 - kept)), real);
  return build(Op::multiply, whole, build.real(real, std::ldexp(1.0, -kept)));
}

Value open_fraction_of(ir::Builder& build, Value bits) {
  return fraction_of(build, build(Op::bit_or, bits, build.integer(1 << 11)), Type::f64);
}

}  // namespace kernelc::lower
