/* Lets the process exit while NVRTC is at work in the background.
 *
 * At exit NVRTC destroys its own static objects, and a thread that is still compiling then crashes.
 * NVRTC cannot be cancelled promptly, and waiting for it can take seconds. So before its objects
 * go, a signal stops each such thread for good, at a moment when it is in NVRTC's own code. There
 * it holds none of the C library's locks, which the rest of the exit needs. */
#ifndef SF_EXITING_H
#define SF_EXITING_H

#include "surefft.h"

#include <stdbool.h>

enum {
    SF_MOST_COMPILING_THREADS = 4
};

/* Prepares for an exit. Call it on the program's thread, before starting one that compiles. */
void sf_exit_watch(void);

/* A background thread uses NVRTC only between these two. Each has an index of its own. The first
 * loads NVRTC, and fails once the process is exiting. Leave even after a failure. */
surefft_status sf_exit_guard_enter(int index, int architecture);
void sf_exit_guard_leave(int index);

/* Never returns once the process is exiting, since a thread that ended would run NVRTC's
 * destructors for its own objects. Call it after leaving, once no other thread waits for this one.
 */
void sf_exit_stop_if_begun(int index);

/* Whether a thread has been stopped, which may have left NVRTC unusable. */
bool sf_exit_has_stopped_compiler(void);

#endif
