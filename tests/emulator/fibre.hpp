// A function with a stack of its own, which can pause and be resumed. One fibre runs at a time.
#pragma once

#include "guarded.hpp"

#if !defined(__x86_64__)
#include <ucontext.h>
#endif

class Fibre {
  public:
    Fibre();

    // The function first runs at the next resume, and must never return.
    void prepare(void (*function)());

    // Returns when the fibre pauses.
    void resume();
    static void pause();

  private:
    Guarded stack;
#if defined(__x86_64__)
    void *saved = nullptr, *resumer = nullptr;
#else
    ucontext_t saved, resumer;
#endif
};
