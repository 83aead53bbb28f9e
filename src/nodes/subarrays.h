/* A *subarray* is a box of an array, together with where it lies in memory. */
#ifndef SF_SUBARRAYS_H
#define SF_SUBARRAYS_H

#include "device/device.h"

typedef struct {
    sf_box box;
    sf_layout layout; /* its lengths are those of the box */
    int scalar_bytes;
    char *first;             /* the box's first element */
    const sf_device *device; /* NULL on the host */
} sf_subarray;

/* A box with the layout of one side of a problem. */
sf_subarray sf_subarray_of_side(const sf_problem *problem, surefft_side side, const sf_box *box,
                                char *first);

/* Gives a layout strides with no gaps, in the order of a model and with its signs. Where the model
 * has a stride of zero, so has the layout. A GPU can copy between the two in long rows. */
void sf_layout_pack_alike(sf_layout *layout, const sf_layout *model);

/* The subarray that is a plain run of bytes. */
sf_subarray sf_subarray_of_bytes(char *first, size_t bytes);

/* What a subarray holds of a box, which may be nothing. */
sf_subarray sf_subarray_within(const sf_subarray *subarray, const sf_box *box);

/* The bytes of a subarray's elements, without any gaps. */
int64_t sf_subarray_bytes(const sf_subarray *subarray);

/* The copy of what two subarrays have in common: runs of `run_bytes` bytes in nested loops. The
 * loops are in the near subarray's order, from the fastest. Strides are in bytes, the far
 * subarray's first. */
typedef struct {
    char *far, *near;
    bool to_near;
    int64_t bytes; /* in all */
    int64_t run_bytes;
    int loop_count;
    int64_t length[SUREFFT_MAX_RANK + 1]; /* the two parts of planar elements have a loop too */
    int64_t stride[SUREFFT_MAX_RANK + 1][2];
} sf_transfer;

sf_transfer sf_transfer_create(const sf_subarray *far, const sf_subarray *near, bool to_near);

/* Queues a transfer on a GPU's stream. `rows` has the two devices, or NULL for them. */
surefft_status sf_transfer_queue(const sf_transfer *transfer, const sf_device *device, void *stream,
                                 sf_rows rows);

/* Copies `bytes` bytes of a transfer within the host, from byte `first` on. It uses several
 * threads, since one core moves only a fraction of what the link to a GPU can take. If `strip` is
 * not NULL, those bytes lie packed there, in place of the near subarray. */
void sf_transfer_on_host(const sf_transfer *transfer, int64_t first, int64_t bytes, char *strip,
                         int threads);

/* Copies what two subarrays have in common. A GPU queues that on a stream; the CPU does it at once.
 */
surefft_status sf_subarray_copy(const sf_subarray *to, const sf_subarray *from,
                                const sf_device *device, void *stream);

/* Copies between a device's subarray and one on the host, whatever their orders, and returns when
 * that is done. */
surefft_status sf_subarray_copy_now(const sf_subarray *own, const sf_subarray *on_host,
                                    bool inward);

#endif
