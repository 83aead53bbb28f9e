/* A plan of pairs on one device. It is like an sf_node, but its runs have other arguments.
 *
 * Each window is prepared and transformed once. Then the pairs are taken a patch at a time: their
 * cross-spectra, the *products*, are summed over the windows, and become rows of the result. */
#ifndef SF_PAIRS_NODE_H
#define SF_PAIRS_NODE_H

#include "nodes/node.h"
#include "pairs/problem.h"

enum {
    SF_MOST_CPU_CELLS = 1024 /* in a patch */
};

typedef struct sf_pairs_node sf_pairs_node;

/* The checked arguments of one run. A region that is not used is empty. */
typedef struct {
    sf_pairs_node *node;
    sf_region array[SF_PAIR_ARRAYS], scratch;
    unsigned copied;                   /* a bit for each array that is not in the device's memory */
    surefft_pairs_run_options options; /* its count is never 0, and its buffers are not used */
} sf_pairs_run;

/* What differs between the CPU and a GPU. */
typedef struct {
    size_t bytes; /* of its node, which starts with an sf_pairs_node */
    /* Chooses the pitch, the patches and the children for a problem that has pairs. */
    surefft_status (*plan)(sf_pairs_node *node);
    /* Takes the tables and the kernels, and scratch of the node's own if that is wanted. */
    surefft_status (*load)(sf_pairs_node *node, bool with_scratch);
    surefft_status (*run)(const sf_pairs_run *run);
    void (*print)(FILE *out, const sf_pairs_node *node);
    void (*release)(sf_pairs_node *node);
} sf_pairs_kind;

extern const sf_pairs_kind sf_pairs_on_cpu, sf_pairs_on_gpu;

struct sf_pairs_node {
    const sf_pairs_kind *kind;
    const sf_pairs *pairs;
    sf_device device;    /* a copy, on which the children are planned */
    sf_pairs_node *next; /* for the next GPU of a list */
    int64_t pitch;       /* complex numbers from one line to the next */
    int rows, columns;   /* of a patch */
    /* The children transform batches of real lines in place, unscaled. One may be NULL. */
    sf_node *child[SF_INVERSE + 1];
    int64_t child_lines[SF_INVERSE + 1];
    /* Scratch holds the spectra and their scales. Then, for each worker, it holds that many lines
     * of products and the children's scratch. A whole GPU is one worker. */
    int workers;
    int64_t product_lines;
    int64_t spare_lines; /* that smoothing needs, in the place of the products */
    /* sf_pairs_fits works these out. */
    int64_t spectra_bytes, scale_bytes, product_bytes, worker_bytes;
    size_t table_bytes, scratch_bytes;
    _Atomic size_t pinned_bytes; /* that runs on host memory have left it with */
};

/* Plans for each of `count` devices, and unless it is a dry run, loads the plans. The problem and
 * the open devices must outlive the node. Destroy it even after a failure. */
surefft_status sf_pairs_node_create(const sf_pairs *pairs, const sf_device *devices, int count,
                                    sf_pairs_node **first);
void sf_pairs_node_destroy(sf_pairs_node *node);

/* The bytes of one spectrum or line of products. */
static inline int64_t sf_pairs_line_bytes(const sf_pairs_node *node) {
    return node->pitch * 2 * node->pairs->scalar_bytes;
}

/* Makes or replaces the child that transforms that many lines in that direction. */
surefft_status sf_pairs_plan_child(sf_pairs_node *node, sf_direction direction, int64_t lines);

/* Works out the node's sizes, given the bytes of its kind's own tables. Returns whether they are
 * within the workspace limit. */
bool sf_pairs_fits(sf_pairs_node *node, int64_t own_table_bytes);

/* Fails because the node's workspace is over the limit, and cannot shrink any further. */
surefft_status sf_pairs_refuse_limit(const sf_pairs_node *node);

/* What the kernels are told of a run. `tables` has the problem's tables where they can read them.
 */
sf_pairs_job sf_pairs_job_of(const sf_pairs_run *run, const char *tables, char *scratch);

/* Transforms one batch of lines. `products` starts the worker's part of the scratch. */
surefft_status sf_pairs_transform(const sf_pairs_run *run, sf_direction direction, char *lines,
                                  char *products);

/* Tells the caller how many of a run's pairs are done, if it has asked. */
void sf_pairs_report(const sf_pairs_run *run, int64_t done);

/* Carries out a run on the CPU. pairs/vector has one for each instruction set and precision. */
typedef void sf_pairs_cpu_kernel(const sf_pairs_run *run, char *scratch);

/* ---- patches.c ---- */

/* The patches that cover a run's pairs, numbered row by row. */
typedef struct {
    sf_patch whole;    /* the smallest box around the pairs */
    int rows, columns; /* of a patch, at most */
    int64_t panels;    /* patches side by side */
    int64_t count;
} sf_patches;

/* Covers a run's pairs. `tables` has the problem's tables where the kernels can read them. */
sf_patches sf_patches_cover(const sf_pairs_run *run, const char *tables);

/* Finds a patch by its number. Returns false if it holds no pair of the set. */
bool sf_patches_get(const sf_patches *patches, int64_t index, sf_patch *patch);

/* Gives the node patches of at most `cells` cells, as square as the set allows. A side is the set's
 * own, or a multiple of `unit`, which is a power of two, or else a smaller power of two. */
void sf_patches_size(sf_pairs_node *node, int64_t cells, int unit);

#endif
