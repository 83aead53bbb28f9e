/* Pairs on one GPU.
 *
 * Each window is prepared and transformed once. Then, a patch at a time, there are two steps. The
 * cross-spectra are summed into a tile, unless there are so few windows that the next kernel does
 * better to sum them itself. That kernel makes the rows. */
#ifndef SF_PAIRS_GPU_H
#define SF_PAIRS_GPU_H

#include "device/cuda/engine.h"
#include "nodes/pinned.h"
#include "pairs/batch.h"
#include "pairs/shared/launch.h"

/* Each is a file in pairs/kernels. */
typedef enum {
    SF_PREPARE,
    SF_WEIGH,
    SF_RESCALE,
    SF_MATRIX,        /* fills the tile */
    SF_BINS,          /* makes spectra or coherence, or else fills the tile */
    SF_PAIR_PASS,     /* makes lags or peaks */
    SF_LINES_OF_TILE, /* makes them from lines too long for that */
    SF_PAIR_KERNELS
} sf_pair_kernel;

/* X(name) for each constant of the struct `Shape`. A kernel leaves those that it ignores zero, so
 * that more plans share it. */
#define SF_SHAPE_CONSTANTS(X)                                                                      \
    X(threads)                                                                                     \
    X(output)                                                                                      \
    X(rescales)       /* its rows are coefficients or coherences */                                \
    X(masked)         /* rescaled, with windows missing */                                         \
    X(from_tile)      /* else from the spectra */                                                  \
    X(windows)        /* that it sums, if they are few */                                          \
    X(length)         /* this and the next three are the fused kernel's */                         \
    X(max_lag)        /* either way */                                                             \
    X(pitch)          /* of spectra */                                                             \
    X(band)           /* rows that it takes together */                                            \
    X(blocks)         /* on a multiprocessor; from here on, the matrix product's */                \
    X(bins)           /* of a block */                                                             \
    X(threads_across) /* its columns */                                                            \
    X(rows)           /* of a thread */                                                            \
    X(columns)        /* likewise */                                                               \
    X(depth)          /* windows in a stage */                                                     \
    X(stages)

/* All that decides a kernel's text. It holds only ints, so that it can be compared as bytes. */
typedef struct {
    sf_pair_kernel kernel;
    int scalar_bytes, shared_bytes;
#define MEMBER(name) int name;
    SF_SHAPE_CONSTANTS(MEMBER)
#undef MEMBER
    sf_recipe recipe; /* of the fused kernel */
} sf_shape;

sf_kernel_spec sf_shape_spec(const sf_shape *shape);

/* The cells that a block of the matrix product takes. */
static inline int sf_matrix_rows(const sf_shape *shape) {
    return shape->rows * shape->threads / (shape->bins * shape->threads_across);
}

static inline int sf_matrix_columns(const sf_shape *shape) {
    return shape->columns * shape->threads_across;
}

typedef struct {
    const sf_pairs *pairs;
    const sf_device *device;
    int64_t pitch;
    int rows, columns;               /* of a patch */
    sf_shape shape[SF_PAIR_KERNELS]; /* with no threads if it is not used */
    int slot[SF_PAIR_KERNELS];       /* among the engine's kernels */
    sf_pass pass;                    /* of the fused kernel */
    sf_tables tables;                /* of that pass; the taper and the list follow them */
    sf_node *forward, *inverse;
    /* Scratch holds these in turn, and then the batches' own. */
    int64_t spectra_bytes, scale_bytes, tile_bytes;
    bool owns_scratch;
    void *engine;
    /* For runs on host memory, which take turns. The first one opens it. */
    pthread_mutex_t lock;
    sf_pinned pinned;
} sf_pairs_gpu;

static inline bool sf_gpu_uses(const sf_pairs_gpu *gpu, sf_pair_kernel kernel) {
    return gpu->shape[kernel].threads > 0;
}

/* Destroy it even after a failure. It keeps the pointers to `pairs` and the device. */
surefft_status sf_pairs_gpu_plan(const sf_pairs *pairs, const sf_device *device, sf_pairs_gpu *gpu);
surefft_status sf_pairs_gpu_load(sf_pairs_gpu *gpu);
void sf_pairs_gpu_destroy(sf_pairs_gpu *gpu);

size_t sf_pairs_gpu_table_bytes(const sf_pairs_gpu *gpu);
size_t sf_pairs_gpu_scratch_bytes(const sf_pairs_gpu *gpu);
void sf_pairs_gpu_print(FILE *out, const sf_pairs_gpu *gpu);

/* The pass and the shape of the fused kernel, if a line fits a block. */
surefft_status sf_plan_pair_pass(sf_pairs_gpu *gpu, bool from_tile);

/* Queues a run on device memory. The context must be current. */
surefft_status sf_pairs_gpu_queue(const sf_pairs_gpu *gpu, const sf_pairs_run *run, char *scratch,
                                  cu_stream stream);

/* Checks a run's memory, and gives `queue` its scratch: see sf_cuda_engine_queue. */
surefft_status sf_pairs_gpu_submit(const sf_pairs_gpu *gpu, const sf_pairs_run *run,
                                   sf_queuer *queue, const void *subject);

/* A run whose arrays are all on the device. */
surefft_status sf_pairs_gpu_run(const sf_pairs_gpu *gpu, const sf_pairs_run *run);

/* A run with arrays on the host, shared among `count` GPUs. */
surefft_status sf_pairs_stream(sf_pairs_gpu *gpus, int count, const sf_pairs_run *run);

#endif
