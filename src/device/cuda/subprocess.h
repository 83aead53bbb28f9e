/* Compiles one kernel in a process of its own.
 *
 * At exit NVRTC destroys its static objects, and a thread that is still compiling then crashes. Nor
 * can that thread be stopped, or left behind by a fork, since it may hold a lock that those
 * destructors take. So background threads leave NVRTC to a small program, subprocess_main.c. */
#ifndef SF_SUBPROCESS_H
#define SF_SUBPROCESS_H

#include "device/cuda/nvrtc_library.h"

/* That program's executable file, which cmake/embed-program.cmake puts into the library. */
extern const unsigned char sf_compiler_program[];
extern const size_t sf_compiler_program_bytes;

/* As sf_nvrtc_compile, with the NVRTC whose file is `nvrtc`. Call it on a thread from
 * sf_thread_start: the process inherits its blocked signals, and so ignores the terminal's. */
surefft_status sf_compile_in_subprocess(const char *nvrtc, const sf_nvrtc_job *job,
                                        sf_blob *binary);

#endif
