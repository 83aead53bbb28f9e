/* Pairs on one GPU. For each patch, one kernel sums the products and another makes the rows. With
 * few windows the second kernel does better to sum them itself, and they never reach memory. */
#ifndef SF_PAIRS_GPU_H
#define SF_PAIRS_GPU_H

#include "device/cuda/engine.h"
#include "nodes/pinned.h"
#include "pairs/node.h"

enum {
    SF_COUNTING_THREADS = 256 /* in a block of the kernel that counts windows */
};

/* X(name) for each constant of a kernel's struct `Variant`. A kernel leaves those that it ignores
 * zero, so that more plans share it. */
#define SF_VARIANT_CONSTANTS(X)                                                                    \
    X(kernel)        /* an sf_pairs_kernel */                                                      \
    X(threads)       /* in a block; 0 if the plan does not use the kernel */                       \
    X(group_threads) /* the threads that work along one line */                                    \
    X(shared_bytes)                                                                                \
    X(centres)  /* the windows that it prepares lose their means */                                \
    X(detrends) /* they lose their trends too */                                                   \
    X(one_bit)  /* they become signs */                                                            \
    X(tapers)   /* the windows that it prepares are tapered */                                     \
    X(smooths)  /* its whitening averages the magnitudes */                                        \
    X(output)                                                                                      \
    X(absolute)       /* its peaks are the largest magnitudes */                                   \
    X(rescales)       /* its rows are coefficients or coherences */                                \
    X(masked)         /* they are, and windows may be missing */                                   \
    X(reads_products) /* else it multiplies the spectra itself */                                  \
    X(windows)        /* the number that it sums, if they are few */                               \
    X(length)         /* this and the next three are for the pairs' pass */                        \
    X(max_lag)                                                                                     \
    X(pitch)                                                                                       \
    X(band)           /* the rows of a patch that it takes together */                             \
    X(bins)           /* in a block; this and the rest are for the matrix product */               \
    X(threads_across) /* the threads that share a block's columns */                               \
    X(rows)           /* of a thread's cells */                                                    \
    X(columns)        /* of a thread's cells */                                                    \
    X(depth)          /* the windows in one slot of shared memory */                               \
    X(slots)

/* All that decides a kernel's text. It holds only ints, so that it can be compared as bytes. */
typedef struct {
    int scalar_bytes;
#define MEMBER(name) int name;
    SF_VARIANT_CONSTANTS(MEMBER)
#undef MEMBER
    sf_recipe recipe; /* of the pairs' pass */
} sf_pairs_variant;

/* The kernel of a variant. It points to the variant. */
sf_kernel_spec sf_pairs_variant_spec(const sf_pairs_variant *variant);

/* The rows and the columns of the cells that a block of the matrix product takes. */
static inline int sf_matrix_rows(const sf_pairs_variant *matrix) {
    return matrix->rows * matrix->threads / (matrix->bins * matrix->threads_across);
}

static inline int sf_matrix_columns(const sf_pairs_variant *matrix) {
    return matrix->columns * matrix->threads_across;
}

/* The node of the kind sf_pairs_on_gpu. */
typedef struct {
    sf_pairs_node node;
    sf_pairs_variant variant[SF_PAIRS_KERNELS];
    int place[SF_PAIRS_KERNELS]; /* among the engine's kernels */
    sf_pass pass;                /* the pairs' pass */
    sf_tables tables;            /* of that pass; the problem's tables follow them */
    void *engine;
    /* Runs on host memory take turns with the pinned buffers. The first such run opens them. */
    pthread_mutex_t lock;
    sf_pinned pinned;
} sf_pairs_gpu;

static inline bool sf_pairs_uses(const sf_pairs_gpu *gpu, sf_pairs_kernel kernel) {
    return gpu->variant[kernel].threads > 0;
}

/* Two of the functions of sf_pairs_kind. */
surefft_status sf_pairs_gpu_plan(sf_pairs_node *node);
void sf_pairs_gpu_print(FILE *out, const sf_pairs_node *node);

/* Queues the kernels for an sf_pairs_run whose arrays are all on the device. */
sf_queuer sf_pairs_gpu_queue;

/* Checks a run's memory, finds its scratch, and calls `queuer` with the run as its subject. */
surefft_status sf_pairs_gpu_submit(const sf_pairs_run *run, sf_queuer *queuer);

/* Carries out a run that has arrays on the host, and shares it among the GPUs of a list. */
surefft_status sf_pairs_run_on_host(const sf_pairs_run *run);

#endif
