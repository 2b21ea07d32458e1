#include "compiler/ir/evaluate.hpp"

#include <Random123/philox.h>
#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <map>
#include <stdexcept>

#include "module/maths_library.hpp"

namespace kernelc::ir {
namespace {

using dsl::Maths;

[[noreturn]] void cannot_evaluate(Op op) {
  throw std::logic_error(fmt::format("cannot evaluate `{}`", info(op).name));
}

template <class Real>
void* scalar_sleef(std::string_view function, MathsFamily family) {
  thread_local std::map<std::pair<std::string_view, MathsFamily>, void*> addresses;
  void*& address = addresses[{function, family}];
  if (address == nullptr) {
    const Type type = sizeof(Real) == 4 ? Type::f32 : Type::f64;
    address = find_maths_function(
        sleef_symbol(function, type, family, 1, family == MathsFamily::with_fma ? "purecfma" : "purec"));
  }
  return address;
}

template <class Real>
Real call_sincos(Op part, MathsFamily family, Real angle) {
  struct Both {
    Real sine;
    Real cosine;
  };
  const Both both = reinterpret_cast<Both (*)(Real)>(scalar_sleef<Real>("sincos", family))(angle);
  return part == Op::paired_sin ? both.sine : both.cosine;
}

template <class Real>
Real call_sleef(Maths function, MathsFamily family, Real a, Real b) {
  void* address = scalar_sleef<Real>(name_of(function), family);
  if (arity(function) == 1) return reinterpret_cast<Real (*)(Real)>(address)(a);
  return reinterpret_cast<Real (*)(Real, Real)>(address)(a, b);
}

#ifdef __x86_64__
[[gnu::target("avx512f")]] double avx512_guess(double x) {
  asm("vrsqrt14sd %0, %0, %0" : "+x"(x));
  return x;
}

[[gnu::target("avx512f")]] float avx512_guess(float x) {
  asm("vrsqrt14ss %0, %0, %0" : "+x"(x));
  return x;
}
#endif

/// The hardware's own where it is here, and otherwise a guess that is no better.
template <class Real>
Real guess_rsqrt(Real x, std::int64_t bits) {
#ifdef __x86_64__
  if (bits == avx512_guess_bits && __builtin_cpu_supports("avx512f")) return avx512_guess(x);
#endif
  return (1 - std::ldexp(Real{1}, static_cast<int>(-bits))) / std::sqrt(x);
}

Scalar truth(bool value) { return {std::int64_t{value}}; }

template <class Real>
Scalar on_reals(const Node& node, const std::array<Scalar, 3>& operands, MathsFamily family) {
  const auto a = static_cast<Real>(operands[0].real());
  const auto b = static_cast<Real>(operands[1].real());
  const auto real = [](Real value) { return Scalar::of(value); };
  switch (node.op) {
    case Op::negate: return real(-a);
    case Op::add: return real(a + b);
    case Op::subtract: return real(a - b);
    case Op::multiply: return real(a * b);
    case Op::divide:
    case Op::rare_divide: return real(a / b);
    case Op::multiply_add:
    case Op::fma: return real(std::fma(a, b, static_cast<Real>(operands[2].real())));
    case Op::abs: return real(std::abs(a));
    case Op::copysign: return real(std::copysign(a, b));
    case Op::sqrt: return real(std::sqrt(a));
    case Op::rsqrt: return real(1 / std::sqrt(a));
    case Op::rsqrt_guess: return real(guess_rsqrt(a, node.immediate));
    case Op::isolate:
    case Op::estimate: return real(a);
    case Op::floor: return real(std::floor(a));
    case Op::ceil: return real(std::ceil(a));
    case Op::round: return real(std::nearbyint(a));
    case Op::min: return real(std::isnan(a) || a < b ? a : b);
    case Op::max: return real(std::isnan(a) || a > b ? a : b);
    case Op::maths: return real(call_sleef(static_cast<Maths>(node.immediate), family, a, b));
    case Op::paired_sin:
    case Op::paired_cos: return real(call_sincos(node.op, family, a));
    case Op::rare_pow:
    case Op::rough_pow: return real(call_sleef(Maths::pow, family, a, b));
    case Op::less: return truth(a < b);
    case Op::less_equal: return truth(a <= b);
    case Op::equal: return truth(a == b);
    case Op::not_equal: return truth(a != b);
    default: cannot_evaluate(node.op);
  }
}

Scalar on_ints(const Node& node, std::int64_t a, std::int64_t b) {
  const auto x = static_cast<std::uint64_t>(a);
  const auto y = static_cast<std::uint64_t>(b);
  const auto wrapped = [](std::uint64_t value) { return Scalar{static_cast<std::int64_t>(value)}; };
  switch (node.op) {
    case Op::negate: return wrapped(-x);
    case Op::add: return wrapped(x + y);
    case Op::subtract: return wrapped(x - y);
    case Op::multiply: return wrapped(x * y);
    case Op::divide: return b == -1 ? wrapped(-x) : Scalar{a / (b == 0 ? 1 : b)};
    case Op::less: return truth(a < b);
    case Op::less_equal: return truth(a <= b);
    case Op::equal: return truth(a == b);
    case Op::not_equal: return truth(a != b);
    case Op::logical_not: return truth(a == 0);
    case Op::bit_and: return wrapped(x & y);
    case Op::bit_or: return wrapped(x | y);
    case Op::bit_xor: return wrapped(x ^ y);
    case Op::shift_left: return wrapped(x << y);
    case Op::shift_right: return wrapped(x >> y);
    default: cannot_evaluate(node.op);
  }
}

Scalar convert(Scalar value, Type from, Type to) {
  if (to == Type::i64)
    return {std::abs(value.real()) < 0x1p63 ? static_cast<std::int64_t>(value.real())
                                            : std::numeric_limits<std::int64_t>::min()};
  if (from == Type::i64)
    return to == Type::f32 ? Scalar::of(static_cast<float>(value.bits))
                           : Scalar::of(static_cast<double>(value.bits));
  return to == Type::f32 ? Scalar::of(static_cast<float>(value.real())) : value;
}

Scalar random_bits(const std::array<Scalar, 3>& operands, std::int64_t half) {
  const auto word = [&](std::size_t operand, int shift) {
    return static_cast<std::uint32_t>(operands.at(operand).bits >> shift);
  };
  const auto block =
      r123::Philox4x32()({{word(1, 0), word(1, 32), word(2, 0), word(2, 32)}}, {{word(0, 0), word(0, 32)}});
  return {static_cast<std::int64_t>(block[2 * half] | std::uint64_t{block[2 * half + 1]} << 32)};
}

}  // namespace

std::string sleef_symbol(std::string_view function, Type type, MathsFamily family, int lanes,
                         std::string_view suffix) {
  std::string_view accuracy = "u10";
  if (function == "erfc") accuracy = "u15";
  if (function == "hypot") accuracy = "u05";
  if (function == "fmod") accuracy = "";
  return fmt::format("Sleef_{}_{}{}{}_{}{}", family == MathsFamily::with_fma ? "finz" : "cinz", function,
                     type == Type::f32 ? 'f' : 'd', lanes, accuracy, suffix);
}

bool can_evaluate(Op op) { return op >= Op::random && op <= Op::any; }

Scalar evaluate(const Function& function, const Node& node, const std::array<Scalar, 3>& operands,
                MathsFamily family) {
  const Type from = function[node[0]].type;
  if (node.op == Op::select) return operands[0].bits != 0 ? operands[1] : operands[2];
  if (node.op == Op::bitcast || node.op == Op::rarely || node.op == Op::any) return operands[0];
  if (node.op == Op::convert) return convert(operands[0], from, node.type);
  if (node.op == Op::random) return random_bits(operands, node.immediate);
  if (from == Type::f32) return on_reals<float>(node, operands, family);
  if (from == Type::f64) return on_reals<double>(node, operands, family);
  return on_ints(node, operands[0].bits, operands[1].bits);
}

}  // namespace kernelc::ir
