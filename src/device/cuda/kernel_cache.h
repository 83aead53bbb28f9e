/* Loaded kernels, shared among plans. Those that no plan uses stay under a limit of bytes. */
#ifndef SF_KERNEL_CACHE_H
#define SF_KERNEL_CACHE_H

#include "device/cuda/context.h"
#include "device/gpu/source.h"

typedef struct sf_kernel sf_kernel;

/* Finds each kernel in memory or on disk, and compiles the rest in parallel. The context
 * must be current. Even after a failure, the caller releases what is not NULL in `kernels`. */
surefft_status sf_kernels_acquire(const sf_context *context, int architecture,
                                  const sf_kernel_spec *specs, int count, sf_kernel **kernels);

/* No queued work may use the kernel on this caller's behalf. */
void sf_kernel_release(sf_kernel *kernel);

cu_function sf_kernel_function(const sf_kernel *kernel);

/* A stream, and whether the next kernel may start before the one ahead of it has ended. That needs
 * sm_90, and a kernel that calls follow_earlier_kernel. */
typedef struct {
    cu_stream stream;
    bool early;
} sf_start;

/* Queues from 1 to INT32_MAX blocks. The context must be current. */
surefft_status sf_kernel_launch(const sf_kernel *kernel, int64_t blocks, void *arguments,
                                sf_start start);

/* Queues a block for each tile of a pass. `arguments` may be the start of a larger struct. */
surefft_status sf_kernel_launch_pass(const sf_kernel *kernel, const sf_tile *tile,
                                     sf_arguments *arguments, sf_start start);

#endif
