/* Copies of a box from one block to another, in as few and as long rows as the two allow. */
#include "base/integers.h"
#include "base/status.h"
#include "split/mpi/plan.h"

enum {
    /* What a thread copies at a time: enough to be worth waking it. */
    SHARE_BYTES = 256 << 10
};

typedef struct {
    int64_t length, to_stride, from_stride;
} loop;

/* Rows of `bytes` bytes in two nested loops, the inner first. */
typedef struct {
    char *to;
    const char *from;
    int64_t bytes;
    loop loops[2];
    int64_t share; /* rows */
} nest;

static nest merge_axes(const sf_box *box, const sf_mpi_block *to, const sf_mpi_block *from) {
    nest n = {.bytes = to->element_bytes, .loops = {{.length = 1}, {.length = 1}}};
    int count = 0;
    for (int axis = box->rank - 1; axis >= 0; axis--) {
        const loop next = {box->length[axis], to->stride[axis], from->stride[axis]};
        if (count == 0 && next.to_stride == n.bytes && next.from_stride == n.bytes) {
            n.bytes *= next.length;
        } else if (next.length > 1 && count < SF_COUNT(n.loops)) {
            n.loops[count++] = next;
        }
    }
    return n;
}

bool sf_block_is_solid(const sf_mpi_block *block, const sf_box *box) {
    const nest n = merge_axes(box, block, block);
    return n.loops[0].length == 1;
}

static sf_rows rows_of(const nest *n, int64_t outer, int64_t first, int64_t count) {
    const loop *loops = n->loops;
    return (sf_rows){
        .to = n->to + outer * loops[1].to_stride + first * loops[0].to_stride,
        .from = n->from + outer * loops[1].from_stride + first * loops[0].from_stride,
        .to_pitch = (size_t)loops[0].to_stride,
        .from_pitch = (size_t)loops[0].from_stride,
        .bytes = (size_t)n->bytes,
        .count = (size_t)count,
    };
}

static void copy_share(void *context, int64_t index, int worker) {
    (void)worker;
    const nest *n = context;
    const int64_t inner = n->loops[0].length;
    const int64_t end = sf_min((index + 1) * n->share, inner * n->loops[1].length);
    for (int64_t row = index * n->share; row < end;) {
        const int64_t count = sf_min(end - row, inner - row % inner);
        const sf_rows rows = rows_of(n, row / inner, row % inner, count);
        (void)sf_copy_host_rows(NULL, &rows);
        row += count;
    }
}

/* Each call to the driver takes one loop, so that should be the longer. */
static surefft_status copy_on_gpu(surefft_plan *device, nest n) {
    if (n.loops[1].length > n.loops[0].length) {
        const loop shorter = n.loops[0];
        n.loops[0] = n.loops[1];
        n.loops[1] = shorter;
    }
    for (int64_t outer = 0; outer < n.loops[1].length; outer++) {
        const sf_rows rows = rows_of(&n, outer, 0, n.loops[0].length);
        SF_TRY(surefft_internal_services()->copy_rows(device, &rows));
    }
    return SUREFFT_OK;
}

surefft_status sf_mpi_copy_box(const surefft_mpi_plan *plan, const sf_box *box,
                               const sf_mpi_block *to, const sf_mpi_block *from) {
    if (sf_box_count(box) == 0) {
        return SUREFFT_OK;
    }
    nest n = merge_axes(box, to, from);
    n.to = sf_block_address(to, box);
    n.from = sf_block_address(from, box);
    if (plan->gpu) {
        return copy_on_gpu(plan->device, n);
    }
    n.share = sf_divide_up(SHARE_BYTES, n.bytes);
    const int64_t shares = sf_divide_up(n.loops[0].length * n.loops[1].length, n.share);
    surefft_internal_services()->parallel_for(shares, (int)plan->problem.threads, copy_share, &n);
    return SUREFFT_OK;
}
