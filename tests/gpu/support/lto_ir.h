/* Compiles callbacks to LTO-IR as a program would, with the real NVRTC or the emulator's. */
#ifndef LTO_IR_H
#define LTO_IR_H

#include <stddef.h>

typedef struct {
    char *data;
    size_t bytes;
} lto_ir;

/* Ends the program on a failure. The caller frees the data. */
lto_ir lto_ir_compile(const char *source);

#endif
