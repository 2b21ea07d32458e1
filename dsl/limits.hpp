#pragma once

#include <cstddef>
#include <cstdint>

/// Sizes past which a program is refused with a message, where it would exhaust the stack, memory or
/// patience.
namespace kernelc::dsl::limits {

inline constexpr std::size_t source_bytes = std::size_t{64} << 20;
/// Names, numbers and symbols in one file.
inline constexpr std::size_t tokens = 10'000'000;
/// After this many errors in its characters or its names, a program is read no further.
inline constexpr std::size_t errors = 50;
inline constexpr std::size_t import_depth = 100;
/// Brackets and blocks inside one another.
inline constexpr int nesting = 200;
/// Operations that depend on one another in one expression, counting through `let`s and calls.
inline constexpr int expression_depth = 250'000;
/// Nodes of the checked program, and likewise of one model or kernel with its functions inlined.
inline constexpr std::size_t expressions = 4'000'000;
/// Ways in which functions are called: each set of argument types and constant arguments is one.
inline constexpr std::size_t instances = 100'000;
inline constexpr std::int64_t array_elements = 1'000'000;
/// With the axis of the samples, that is as many as NumPy 2 has.
inline constexpr std::size_t array_axes = 63;
/// Names in the shapes of one model's or kernel's arrays.
inline constexpr std::size_t array_sizes = 256;
/// Elements of an array that `peak` is taken of.
inline constexpr std::int64_t peaks = 32;
/// Elements of a param that `diff` is taken by.
inline constexpr std::int64_t derivatives = 256;
/// Elements of the states under a Rosenbrock method, whose factors may grow as their square.
inline constexpr std::int64_t stiff_states = 20'000;
/// A constant that would need more bits than this is worked out in floating point.
inline constexpr std::size_t exact_bits = 8192;
inline constexpr std::int64_t tableau_stages = 64;
inline constexpr std::int64_t tableau_order = 14;
inline constexpr std::int64_t dense_degree = 20;
/// The firings that may wait at once, beyond one of each `when`.
inline constexpr std::int64_t queued_firings = 256;

}  // namespace kernelc::dsl::limits
