/* Copies of rows to, from and between GPUs. All need a context to be current. */
#ifndef SF_CUDA_COPIES_H
#define SF_CUDA_COPIES_H

#include "cuda/device.h"
#include "problem/copy.h"

/* A copy of rows that is only queued. With a NULL context, as for pinned host memory, the driver
 * goes by the addresses. */
typedef struct {
    cu_stream stream;
    cu_context to, from;
} sf_copy_path;

/* Its context is an sf_copy_path. */
sf_row_copier sf_copy_path_rows;

/* Lets copies go straight to and from another context's GPU if the hardware can. Otherwise the
 * driver takes them through the host. */
surefft_status sf_cuda_reach_peer(const sf_context *current, const sf_context *peer);

#endif
