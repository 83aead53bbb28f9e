/* What the files that turn a problem into steps have in common. */
#ifndef SF_BUILDER_H
#define SF_BUILDER_H

#include "passes/program.h"

enum {
    SF_STAGING_BUDGET = 3 << 20 /* in bytes; it keeps the workspace inside the contract's 4 MiB */
};

/* The status with which a route is given up, because it does not suit the problem or the device.
 * sf_builder_decide then takes another. It comes with no message. */
#define SF_NOT_APPLICABLE SUREFFT_ERROR_DEVICE

typedef struct {
    int count;
    sf_design *design;
} sf_designs;

typedef struct {
    bool open;
    int step;
    int64_t units;
    int64_t unit_bytes;
    sf_array ring;
} sf_chaining;

typedef struct {
    const sf_problem *problem;
    const sf_target *target;
    const sf_advice *advice;
    sf_program *program;
    sf_designs *known; /* every search's result, used or not; one that failed has no threads */
    int64_t staging_budget, line_budget; /* bytes of scratch beyond one member, or one line */
    sf_array staging;                    /* SF_STAGING, or SF_BORROWED */
    int schedule;                        /* the one being written */
    sf_layout whole;              /* the most that its data has along each axis, between passes */
    sf_axes chunked;              /* by the repeats that are open */
    int64_t chunks[SF_LOOP_AXES]; /* the lengths that they give their axes */
    int64_t repetitions;          /* how often they run a step */
    int first_repeat, end_repeat;
    sf_chaining chain;
} sf_builder;

/* Returns the schedule that is being written. */
static inline sf_schedule *sf_builder_schedule(const sf_builder *builder) {
    return &builder->program->schedule[builder->schedule];
}

/* An array as the steps being written see it: along a chunked axis, one chunk long. */
typedef struct {
    sf_array array;
    sf_layout layout;    /* in a chain, of one unit */
    int64_t offset;      /* of its element zero in the array, in scalars */
    int64_t unit_stride; /* in a chain */
    sf_medium medium;
    sf_storage storage;
} sf_view;

/* The transform of one axis, from one view to another that may be the same. */
typedef struct {
    int axis; /* -1 for a plain copy */
    int64_t length;
    int real_end;      /* the end that is a real signal, or -1 */
    bool conjugate[2]; /* by end; both, for an inverse transform */
    double scale;
    sf_view view[2];
    sf_map map[2];
    sf_table weights[2];
    sf_multiplier product; /* on loading, unless the task goes `both_ways` */
    bool by_parts;         /* a real transform of the real parts, and one of the imaginary parts */
    bool both_ways;        /* forward, the product, and back, in one pass */
} sf_task;

static inline bool sf_task_is_real_at(const sf_task *task, int end) {
    return task->real_end == end || (task->both_ways && task->real_end >= 0);
}

/* An even row of reals is *packed*: a complex line of half its length. */
static inline bool sf_task_is_packed(const sf_task *task) {
    return task->real_end >= 0 && task->length % 2 == 0;
}

static inline int64_t sf_task_line_length(const sf_task *task) {
    return task->length / (sf_task_is_packed(task) ? 2 : 1);
}

static inline bool sf_task_is_mapped_at(const sf_task *task, int end) {
    return task->map[end].on || task->view[end].storage != SF_AS_COMPUTED;
}

/* ---- axes.c, which calls on short_axis.c, narrow_axis.c and long_axis.c ---- */

surefft_status sf_build_direction(sf_builder *builder, sf_direction direction);

/* Adds one pass, for an axis whose lines fit a tile. */
surefft_status sf_build_short_axis(sf_builder *builder, const sf_task *task);

/* Whether an axis is strided, so long that a tile holds few lines of it, and has another way than
 * scratch. */
bool sf_is_narrow_axis(const sf_builder *builder, const sf_task *task);
surefft_status sf_build_narrow_axis(sf_builder *builder, sf_task task);

/* Adds several passes, through scratch, for an axis whose lines fit no tile. */
surefft_status sf_build_long_axis(sf_builder *builder, sf_task task);

/* ---- builder.c ---- */

/* A pass of complex lines, with no loops or hooks yet. */
sf_pass sf_builder_start_pass(const sf_builder *builder, int axis, int64_t length);

/* Gives a pass the map of one end of a task, with its weights, and on loading the product. */
surefft_status sf_builder_map_end(sf_builder *builder, const sf_task *task, int end, sf_pass *pass);

/* In the spectrum that a convolution multiplies by, in complex numbers; else 0. */
int64_t sf_builder_bin_stride(const sf_builder *builder, int axis);

/* Whether the slices of all but the axes `inside` are multiplied by the same bins. */
bool sf_builder_shares_spectrum(const sf_builder *builder, sf_axes inside);

/* Points the pass's ends at two views, and adds a loop for each axis but its own. `pairable` axes
 * belong to one member. In a chain, the last loop is that of its units. */
void sf_builder_connect(const sf_builder *builder, sf_pass *pass, const sf_view *from,
                        const sf_view *to, sf_axes pairable);

surefft_status sf_builder_add_step(sf_builder *builder, const sf_step *step);

/* Appends a pass that has been arranged. Unless a chain is open, it gets its recipe and tables. */
surefft_status sf_builder_add_pass(sf_builder *builder, sf_pass *pass);

/* Makes one of the library's arrays large enough for that many scalars. */
void sf_builder_reserve(const sf_builder *builder, sf_array array, int64_t scalars);

/* ---- chunks.c ---- */

/* Opens repeats so that a chunk has at most `most` indices along `axes` together, and shortens both
 * views to one chunk. The steps added until it is closed are repeated. */
surefft_status sf_builder_open_chunks(sf_builder *builder, sf_view view[2], sf_axes axes,
                                      int64_t most);
void sf_builder_close_chunks(const sf_builder *builder);

/* ---- chain.c ---- */

/* Opens a chain whose units are the slices of all but the axes `inside`, and narrows both views to
 * one unit. Passes go from the first view through `between` to the second. That is either one of
 * them, or an array of the library's own, for which it has only a width and lengths so far. If the
 * layouts allow no chain, that is a dead end. */
surefft_status sf_builder_open_chain(sf_builder *builder, sf_medium medium, sf_axes inside,
                                     sf_view view[2], sf_view *between, bool own);

/* Opens a chain through the cache whose units are equal pieces of one packed line. Its passes work
 * in place there. */
surefft_status sf_builder_open_chain_within(sf_builder *builder, sf_view *line, int64_t units);

/* The bytes that a chain's ring may take. */
int64_t sf_builder_ring_budget(const sf_builder *builder);

surefft_status sf_builder_close_chain(sf_builder *builder);

/* ---- routes.c ---- */

typedef surefft_status sf_route_builder(sf_builder *builder, const sf_route *route,
                                        const void *subject);

/* Tries each of a decision's routes, and keeps the steps of the cheapest. */
surefft_status sf_builder_decide(sf_builder *builder, sf_decision decision, sf_route_builder *build,
                                 const void *subject);

#endif
