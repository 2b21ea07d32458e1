#include "tests/stand_in/fiber.hpp"

namespace kernelc::stand_in {

#ifdef __x86_64__

// `swapcontext` makes a system call, which would cost more than the step between two ballots.
extern "C" void kernelc_switch_stack(void** from, void* to);
asm(R"(
  .pushsection .text
  .globl kernelc_switch_stack
  .hidden kernelc_switch_stack
kernelc_switch_stack:
  .irp register, rbp, rbx, r12, r13, r14, r15
  push %\register
  .endr
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  .irp register, r15, r14, r13, r12, rbx, rbp
  pop %\register
  .endr
  ret
  .popsection
)");

void Fiber::restart(void (*body)()) {
  constexpr int saved_registers = 6;
  void** top = reinterpret_cast<void**>(stack_.data() + stack_.size());
  top[-1] = nullptr;  // as the return address of `body`, it ends a backtrace
  top[-2] = reinterpret_cast<void*>(body);
  own_ = static_cast<void*>(top - 2 - saved_registers);
}

void Fiber::resume() { kernelc_switch_stack(&caller_, own_); }
void Fiber::suspend() { kernelc_switch_stack(&own_, caller_); }

#else

void Fiber::restart(void (*body)()) {
  getcontext(&own_);
  own_.uc_stack.ss_sp = stack_.data();
  own_.uc_stack.ss_size = stack_.size();
  makecontext(&own_, body, 0);
}

void Fiber::resume() { swapcontext(&caller_, &own_); }
void Fiber::suspend() { swapcontext(&own_, &caller_); }

#endif

}  // namespace kernelc::stand_in
