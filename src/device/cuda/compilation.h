/* The making of one kernel's binary, on the caller's thread or in the background. Background
 * threads never call the driver, so they cannot break a capture or hold up a stream. They leave
 * NVRTC to another process, so this one may fork or exit at any moment. */
#ifndef SF_COMPILATION_H
#define SF_COMPILATION_H

#include "device/cuda/compiler.h"

#include <stdatomic.h>

typedef enum {
    SF_UNSTARTED,
    SF_QUEUED,
    SF_RUNNING,
    SF_FINISHED, /* the binary is there */
    SF_SPENT     /* it failed, or its binary was taken. It is not queued again. */
} sf_progress;

/* Set the first two members and zero the others, which only these functions change. */
typedef struct sf_compilation {
    int architecture;
    sf_kernel_spec spec;
    _Atomic sf_progress progress;
    double lost_seconds; /* for want of the kernel */
    sf_compiler_identity compiler;
    sf_blob binary;
    struct sf_compilation *next;
} sf_compilation;

/* Adds to the time that has been lost, and queues the compilation for the background if it has not
 * been started. The one that has lost most goes first. */
void sf_compilation_request(sf_compilation *compilation, double lost_seconds);

/* Returns the time that has been lost if the compilation is spent, and otherwise 0. */
double sf_compilation_loss_after_failure(const sf_compilation *compilation);

/* Makes the binary on this thread, or waits for the thread that is making it. Without `may_compile`
 * it only looks in the disk cache, and waits for nothing. */
surefft_status sf_compilation_finish(sf_compilation *compilation, bool may_compile);

/* Hands over the binary, which is empty unless the compilation has finished. The caller frees it.
 */
sf_blob sf_compilation_take(sf_compilation *compilation);

/* Ends the compilation, so that its memory can be freed. Returns false if it is running. */
bool sf_compilation_withdraw(sf_compilation *compilation);

#endif
