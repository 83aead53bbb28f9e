/* Lets the process fork or exit while NVRTC is at work in the background.
 *
 * At exit NVRTC destroys its own static objects, and a thread that is still compiling then crashes.
 * That thread cannot be stopped where it is, or left behind by a fork, since it may hold a lock
 * that NVRTC's destructors take. So a fork or an exit waits for the compilations that have begun.
 */
#ifndef SF_EXITING_H
#define SF_EXITING_H

#include "surefft.h"

/* Prepares for a fork or an exit. Call it on the program's thread, before starting one that
 * compiles. */
void sf_exit_watch(void);

/* A background thread uses NVRTC only between these two. The first loads NVRTC, and fails once the
 * process is exiting. Leave even after a failure. */
surefft_status sf_exit_guard_enter(int architecture);
void sf_exit_guard_leave(void);

/* Never returns once the process is exiting, since a thread that ended would run NVRTC's
 * destructors for its own objects. Call it after leaving, once no other thread waits for this one.
 */
void sf_exit_stop_if_begun(void);

#endif
