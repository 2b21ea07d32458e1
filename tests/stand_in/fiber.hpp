#pragma once

#include <ucontext.h>

#include "tests/stand_in/mapping.hpp"

namespace kernelc::stand_in {

/// A stack on which a function can stop part way, and go on later.
class Fiber {
 public:
  /// The next `resume` calls `body`, which must not return. What was on the stack is dropped.
  void restart(void (*body)());
  void resume();
  /// Called on the fiber, this goes back to the caller of `resume`.
  void suspend();

  [[nodiscard]] const Mapping& stack() const { return stack_; }

 private:
#ifdef __x86_64__
  using Registers = void*;  ///< the stack pointer, below the rest
#else
  using Registers = ucontext_t;
#endif

  /// Twice what CUDA allows a thread.
  Mapping stack_ = Mapping(1 << 20);
  Registers own_ = {};
  Registers caller_ = {};
};

}  // namespace kernelc::stand_in
