/* Kernels that a test writes itself, on the emulator. */
#ifndef MODULE_H
#define MODULE_H

#include "cuda_calls.h"

/* Compiles the source and loads it into the current context. Ends the program if it cannot. */
void *load_module(const char *source);

void *function_of(void *module, const char *name);

#endif
