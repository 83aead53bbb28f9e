/* Memory on a GPU: allocating it, and telling whose a pointer is. */
#ifndef SF_CUDA_MEMORY_H
#define SF_CUDA_MEMORY_H

#include "device/cuda/context.h"

/* These three need the context to be current. */
surefft_status sf_cuda_allocate(const sf_context *context, size_t bytes, const char *purpose,
                                char **memory);

/* Refuses a region that the driver's copies cannot take for this GPU's: all of it must be the GPU's
 * own memory, managed or pinned. */
surefft_status sf_cuda_check_region(const sf_context *context, const char *name, sf_region region);

/* Refuses a region that this GPU's kernels cannot reach. They may also reach a peer's memory, and
 * on some machines pageable memory, for which this sets `pageable`. */
surefft_status sf_cuda_check_reach(const sf_context *context, const char *name, sf_region region,
                                   bool *pageable);

/* Frees from any context, or none. */
void sf_cuda_free(char *memory);

/* The GPU whose own memory this is, out of the host's reach; else -1. Needs the driver's table. */
int sf_cuda_owner(const void *pointer);

/* Whether neither the current context nor the host has memory at that address. */
bool sf_cuda_is_unmapped(void *pointer);

/* Whether all of the region is host memory that is locked, so that GPUs can copy it themselves. */
bool sf_cuda_is_pinned(sf_region region);

#endif
