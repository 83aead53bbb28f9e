/* Copies of rows to, from and between GPUs. All need a context to be current. */
#ifndef SF_CUDA_COPIES_H
#define SF_CUDA_COPIES_H

#include "device/cuda/context.h"

/* Queues a copy of rows. If either context is NULL, as for pinned host memory, the driver goes by
 * the addresses. */
surefft_status sf_cuda_queue_rows(const sf_rows *rows, cu_stream stream, cu_context to,
                                  cu_context from);

/* Lets copies go straight to and from another context's GPU if the hardware can. Otherwise the
 * driver takes them through the host. */
surefft_status sf_cuda_reach_peer(const sf_context *current, const sf_context *peer);

#endif
