#include "fiber.h"

namespace cpu {

#ifdef HIP_CPU_OWN_SWITCH

extern "C" void hip_cpu_switch(void** save, void* restore);

// The callee-saved registers of the System V ABI. It ends with a jump, since a return would always be mispredicted.
asm(R"(
  .pushsection .text
  .hidden hip_cpu_switch
  .globl hip_cpu_switch
  .type hip_cpu_switch, @function
hip_cpu_switch:
  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp
  pop %rax
  jmp *%rax
  .popsection
)");

void Context::prepare(char* stack, size_t bytes, void (*entry)()) {
  constexpr int kSavedRegisters = 6;
  auto** top = reinterpret_cast<void**>(stack + bytes);
  top[-1] = nullptr;  // where a caller's address would be
  top[-2] = reinterpret_cast<void*>(entry);
  stack_pointer_ = top - 2 - kSavedRegisters;
}

void Context::switch_to(Context& other) { hip_cpu_switch(&stack_pointer_, other.stack_pointer_); }

#else

void Context::prepare(char* stack, size_t bytes, void (*entry)()) {
  getcontext(&state_);
  state_.uc_stack.ss_sp = stack;
  state_.uc_stack.ss_size = bytes;
  state_.uc_link = nullptr;
  makecontext(&state_, entry, 0);
}

void Context::switch_to(Context& other) { swapcontext(&state_, &other.state_); }

#endif

}  // namespace cpu
