/* Loaded kernels, shared among plans. Those that no plan uses stay under a limit of bytes. */
#ifndef SF_KERNEL_CACHE_H
#define SF_KERNEL_CACHE_H

#include "cuda/device.h"
#include "plan/pass.h"

typedef struct sf_kernel sf_kernel;

/* Finds each recipe's kernel in memory or on disk, and compiles the rest in parallel. The context
 * must be current. Even after a failure, the caller releases what is not NULL in `kernels`. */
surefft_status sf_kernels_acquire(const sf_context *context, int architecture,
                                  const sf_recipe *recipes, int count, sf_kernel **kernels);

/* No queued work may use the kernel on this caller's behalf. */
void sf_kernel_release(sf_kernel *kernel);

cu_function sf_kernel_function(const sf_kernel *kernel);

/* Queues one pass. The context must be current. */
surefft_status sf_kernel_launch(const sf_kernel *kernel, sf_arguments *arguments, cu_stream stream);

#endif
