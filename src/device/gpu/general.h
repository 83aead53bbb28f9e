/* Describes designs to the general kernel, which can run any of them without being compiled for it:
 * see kernels/general.cuh. The radices, the tables and the order of operations are the design's.
 * Only the tile is the general kernel's own, and that changes no result. */
#ifndef SF_GENERAL_H
#define SF_GENERAL_H

#include "device/gpu/bytecode.h"
#include "device/gpu/source.h"

/* A design's passes, and the block that they run in. */
typedef struct {
    sf_general_pass pass[SF_MAX_CHAIN];
    int threads, bytes;
    int cluster, slab_bytes; /* as in sf_general_arguments */
} sf_general_design;

/* There is one general kernel for each precision. */
sf_kernel_spec sf_general_spec(const sf_target *target, int scalar_bytes);

/* Returns the least shared memory in which the general kernel can do a recipe. */
int64_t sf_general_least_bytes(const sf_recipe *recipe);

/* Describes a design, and adds its butterflies to the bytecode. */
surefft_status sf_general_describe(const sf_target *target, const sf_design *design,
                                   sf_bytecode *bytecode, sf_general_design *general);

/* Queues that many blocks. The arguments lack only their bytecode. */
typedef surefft_status sf_general_launcher(void *context, const sf_general_design *general,
                                           int64_t blocks, sf_general_arguments *arguments);

/* These turn a lone pass, or a chain, into launches of the general kernel. */
surefft_status sf_general_run_pass(const sf_general_design *general, const sf_arguments *arguments,
                                   sf_general_launcher *launch, void *context);
surefft_status sf_general_run_chain(const sf_general_design *general, const sf_chain *chain,
                                    const sf_chain_run *run, sf_general_launcher *launch,
                                    void *context);

#endif
