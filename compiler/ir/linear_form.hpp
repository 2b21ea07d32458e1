#pragma once

#include <functional>
#include <map>

#include "compiler/ir/function.hpp"

namespace kernelc::ir {

/// An int as a constant plus multiples of other ints. Like all ints, it wraps.
struct LinearForm {
  std::map<Value, std::int64_t> multiples;  ///< none is 0
  std::int64_t offset = 0;
  /// It is the int's value only where these hold. A checked index is replaced by a constant where it is bad.
  Values checks;
};

/// The position that a load, a store or the like reaches. Only values that are `to_expand` are taken apart.
[[nodiscard]] LinearForm position_of(const Function& function, Value access,
                                     const std::function<bool(Value)>& to_expand);

/// Whether the operation reads or writes one element of an array, at a position that `position_of` gives.
constexpr bool is_access(Op op) {
  return op == Op::element || op == Op::input || op == Op::output || op == Op::recall || op == Op::table ||
         op == Op::load || op == Op::store;
}

}  // namespace kernelc::ir
