// Switches between stacks. swapcontext makes a system call each time, which would cost more than
// the kernels do, so x86-64 has a switch of its own.
#include "fibre.hpp"

#include <cstdint>

namespace {

// Unoptimised, a large butterfly keeps every one of its values on the stack.
constexpr size_t STACK_BYTES = 256 << 10;

Fibre *running;

} // namespace

Fibre::Fibre() : stack(STACK_BYTES, 16) {
}

#if defined(__x86_64__)

extern "C" void switch_stack(void **save, void *restore);

asm(R"(
    .pushsection .text
    .globl switch_stack
    .hidden switch_stack
    .type switch_stack, @function
switch_stack:
    .irp name, rbx, rbp, r12, r13, r14, r15
    push %\name
    .endr
    mov %rsp, (%rdi)
    mov %rsi, %rsp
    .irp name, r15, r14, r13, r12, rbp, rbx
    pop %\name
    .endr
    ret
    .popsection
)");

void Fibre::prepare(void (*function)()) {
    // Stacks that all began at the end of a page would compete for the same lines of the cache.
    static size_t stagger;
    stagger = (stagger + 320) % 4096;
    // From the top: a null return address, the function, and the six registers.
    auto *top = reinterpret_cast<uintptr_t *>(stack.data + stack.bytes - stagger);
    top[-1] = 0;
    top[-2] = reinterpret_cast<uintptr_t>(function);
    saved = top - 8;
}

void Fibre::resume() {
    running = this;
    switch_stack(&resumer, saved);
}

void Fibre::pause() {
    switch_stack(&running->saved, running->resumer);
}

#else

void Fibre::prepare(void (*function)()) {
    getcontext(&saved);
    saved.uc_stack = {stack.data, 0, stack.bytes};
    makecontext(&saved, function, 0);
}

void Fibre::resume() {
    running = this;
    swapcontext(&resumer, &saved);
}

void Fibre::pause() {
    swapcontext(&running->saved, &running->resumer);
}

#endif
