/* Kernels, shared among plans. Those that no plan uses stay under a limit of bytes. */
#ifndef SF_KERNEL_CACHE_H
#define SF_KERNEL_CACHE_H

#include "device/cuda/context.h"
#include "device/gpu/source.h"

/* A kernel in one context. It can be launched once it has been *loaded*. */
typedef struct sf_kernel sf_kernel;

/* Finds a kernel among the known ones, or adds it without compiling it. The caller releases it. */
surefft_status sf_kernel_find(const sf_context *context, int architecture,
                              const sf_kernel_spec *spec, sf_kernel **kernel);

/* No queued work may use the kernel on this caller's behalf. */
void sf_kernel_release(sf_kernel *kernel);

/* Loads the kernels that are not NULL. It compiles those that are not on disk, in parallel. The
 * context must be current. */
surefft_status sf_kernels_load(sf_kernel *const *kernels, int count);

/* Loads a kernel if the background has finished it, or with `reads_disk` if it is in the disk
 * cache. It compiles nothing, and the kernel may stay unloaded. The context must be current. */
surefft_status sf_kernel_load_if_ready(sf_kernel *kernel, bool reads_disk);

/* Whether a kernel's binary has been made, and waits to be loaded. */
bool sf_kernel_is_ready(const sf_kernel *kernel);

/* Has a kernel compiled in the background, unless that has been done or has failed. Kernels go in
 * the order of the seconds that have been lost for want of them. */
void sf_kernel_request(sf_kernel *kernel, double lost_seconds);

/* Returns those seconds if the background has failed to provide the kernel, and otherwise 0. */
double sf_kernel_loss_after_failure(const sf_kernel *kernel);

/* Notes that a run has wanted the kernel, and returns whether an earlier one did. */
bool sf_kernel_note_use(sf_kernel *kernel);

/* Returns NULL until the kernel is loaded. */
cu_function sf_kernel_function(const sf_kernel *kernel);

/* A graph that is being put together, in which each kernel follows the one before it. */
typedef struct {
    cu_graph graph;
    cu_node last;
} sf_graph_draft;

/* A stream, and whether the next kernel may start before the one ahead of it has ended. That needs
 * sm_90, and a kernel that calls follow_earlier_kernel. */
typedef struct {
    cu_stream stream;
    sf_graph_draft *draft; /* if set, a compiled kernel is added to it, and is not queued */
    bool early;
    int threads, shared_bytes; /* if there are no threads, both are the specification's */
    int cluster;               /* its blocks, for a kernel whose source does not say */
} sf_start;

/* Queues from 1 to INT32_MAX blocks. The context must be current. */
surefft_status sf_kernel_launch(const sf_kernel *kernel, int64_t blocks, void *arguments,
                                sf_start start);

/* Queues a block for each tile of a pass. `arguments` may be the start of a larger struct. */
surefft_status sf_kernel_launch_pass(const sf_kernel *kernel, const sf_tile *tile,
                                     sf_arguments *arguments, sf_start start);

#endif
