/* A node on one device that runs children. It has scratch of its own, and may have tables and one
 * kernel. The children's scratch follows the parent's, so a run has one scratch in all. */
#ifndef SF_PARENT_H
#define SF_PARENT_H

#include "base/pool.h"
#include "device/cpu/scratch.h"
#include "device/gpu/source.h"
#include "nodes/kernels/elements.h"
#include "nodes/node.h"

enum {
    SF_MOST_CHILDREN = 6
};

typedef struct sf_parent sf_parent;

/* One run, with the parent's memory on its device. */
typedef struct {
    const sf_parent *parent;
    const sf_run *run;
    char *tables, *scratch;
    bool is_shorter; /* the run is of a last chunk that has fewer members than the others */
} sf_parent_run;

typedef surefft_status sf_parent_work(const sf_parent_run *run);

typedef struct {
    const char *title; /* for the plan's text */
    size_t bytes;      /* of its node, which starts with an sf_parent */
    /* Adds the children, and sets the parent's own bytes. It is called again with half the
     * budget until the workspace is within its limit. */
    surefft_status (*plan)(sf_parent *parent);
    /* Computes the tables in the host's memory. It is NULL if there are none. */
    surefft_status (*fill)(const sf_parent *parent, char *tables);
    /* Completes the tables on the device, in a run that has no arrays. It may be NULL. */
    sf_parent_work *complete;
    sf_parent_work *queue;
    const char *kernel;       /* a GPU's: surefft_NAME, which is in kernels/NAME.cuh; or NULL */
    sf_loop_body *take_block; /* the same kernel on the CPU */
    bool shortens_last_chunk; /* see sf_parent_take_chunks */
} sf_parent_kind;

struct sf_parent {
    sf_local local;
    const sf_parent_kind *kind;
    bool measures;
    int64_t budget; /* the scratch to aim at; a child that is a parent starts from it too */
    int64_t own_table_bytes, own_scratch_bytes;
    int child_count;
    sf_node *child[SF_MOST_CHILDREN];
    const char *role[SF_MOST_CHILDREN]; /* of each child, for the plan's text */
    void *engine;                       /* on a GPU */
    char *tables;                       /* this and the next are for the CPU */
    sf_cpu_scratch scratch;
};

/* The kinds: see frames.c, chirp.c and staged.c. */
extern const sf_parent_kind sf_frames_kind, sf_chirp_kind, sf_staged_kind;

/* Whether a side is one that the parents' kernels cannot read or write. */
static inline bool sf_side_needs_staging(const sf_problem *problem, surefft_side side) {
    return sf_is_called(problem->storage[side]) || problem->side[side].imaginary;
}

sf_kernel_spec sf_parent_kernel_spec(const sf_parent_kind *kind);

/* As sf_node_create, for a composite problem. */
surefft_status sf_parent_create(const sf_problem *problem, const sf_device *device, bool measures,
                                sf_node **node);

static inline bool sf_parent_is_on_gpu(const sf_parent *parent) {
    return parent->local.device->memory != SUREFFT_MEMORY_HOST;
}

/* Plans a child, and sets *child. The problem's sides must have strides. */
surefft_status sf_parent_add_child(sf_parent *parent, sf_problem problem, const char *role,
                                   sf_node **child);

/* As sf_child_run, with the callbacks' data of the parent's run. */
surefft_status sf_parent_run_child(const sf_parent_run *run, sf_node *child, sf_direction direction,
                                   char *const zero[SF_SIDES]);

/* Runs the parent's kernel for `count` outputs of each of that many members. */
surefft_status sf_parent_run_kernel(const sf_parent_run *run, int64_t members, int64_t count,
                                    void *job);

/* The members that go through scratch together. */
typedef struct {
    sf_box box;
    int64_t count;
} sf_chunk;

/* Chooses chunks of at most `most` members. Along all axes but at most one, a chunk has every
 * member or just one. In place, all members are one chunk, so that the input is read before
 * anything is written. */
sf_chunk sf_chunk_choose(const sf_problem *problem, int64_t most);

/* Where the members of a chunk lie in one side. */
sf_members sf_chunk_members(const sf_problem *problem, const sf_chunk *chunk, surefft_side side);

/* Calls `work` for each chunk, with a run whose sides start at its first member. The last chunk
 * along an axis is moved back to end with the array, so that all chunks have one shape, unless the
 * parent's kind shortens it. */
surefft_status sf_parent_take_chunks(const sf_parent_run *run, const sf_chunk *chunk,
                                     sf_parent_work *work);

/* Points *weights at new memory with the problem's window of that many samples, which is ones if it
 * has none. The caller frees it, even after a failure. */
surefft_status sf_parent_find_window(const sf_parent *parent, int64_t samples, double **weights);

#endif
