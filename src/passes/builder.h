/* What the files that turn a problem into steps have in common. */
#ifndef SF_BUILDER_H
#define SF_BUILDER_H

#include "passes/program.h"

enum {
    SF_STAGING_BUDGET = 3 << 20 /* in bytes; it keeps the workspace inside the contract's 4 MiB */
};

/* The status with which a route is given up, because it does not suit the problem or the device.
 * sf_builder_decide then takes another route. No message goes with it. */
#define SF_NOT_APPLICABLE SUREFFT_ERROR_DEVICE

/* A program that is being written. To build some steps under other settings, copy the builder. */
typedef struct {
    const sf_problem *problem;
    const sf_target *target;
    const sf_advice *advice;
    sf_program *program;
    /* The arrays that the problem reads and writes, and the scalars that lie before each side's
     * element zero there. */
    sf_array ends[2];
    int64_t offset[SF_SIDES];
    int64_t staging_budget, line_budget; /* bytes of scratch beyond one member, or one long line */
    int64_t spectra_budget;              /* likewise for the spectra of spectra.c */
    sf_direction direction;              /* of `problem`, which may be a part of the program's */
    int64_t multiplier_offset;    /* of the first member's filter in the spectrum, in bytes */
    sf_array staging;             /* SF_STAGING or SF_OUTPUT_TAIL */
    int schedule;                 /* the index of the schedule that is being written */
    sf_layout whole;              /* the most that the data has along each axis, between passes */
    sf_axes chunked;              /* the axes that the open repeats cut into chunks */
    int64_t chunks[SF_LOOP_AXES]; /* the length of a chunk along each of those axes */
    int64_t repetitions;          /* how often the open repeats run a step */
    int first_repeat, end_repeat; /* the steps of the repeats that were opened last */
    struct {
        bool open;
        int step; /* the index of the chain's own step */
        int64_t units, unit_bytes;
        int64_t gate_stride[2], filter_stride; /* from unit to unit */
        sf_array ring; /* the scratch in which units wait, or SF_ARRAYS if there is none */
    } chain;
} sf_builder;

/* Returns the schedule that is being written. */
static inline sf_schedule *sf_builder_schedule(const sf_builder *builder) {
    return &builder->program->schedule[builder->schedule];
}

/* Whether passes lack the true strides of an array that has a callback: see numbering.h. */
static inline bool sf_builder_is_repacked(const sf_builder *builder) {
    const sf_numbering *numbering = builder->program->numbering;
    return numbering[SF_LOAD].repacked || numbering[SF_STORE].repacked;
}

/* An array as the steps being written see it. Along a chunked axis it is one chunk long. */
typedef struct {
    sf_array array;
    sf_layout layout;    /* in a chain, the layout of one unit */
    int64_t offset;      /* where its element zero lies in the array, in scalars */
    int64_t unit_stride; /* in a chain, the scalars from unit to unit */
    sf_medium medium;
    sf_storage storage;
} sf_view;

/* The transform of one axis, from one view to another that may be the same. Arrays are by end. */
typedef struct {
    int axis; /* -1 for a plain copy */
    int64_t length;
    int real_end;      /* the end that is a real signal, or -1 */
    bool conjugate[2]; /* an inverse transform conjugates at both ends */
    double scale;
    sf_view view[2];
    sf_map map[2];
    sf_table weights[2];   /* what each map multiplies by */
    sf_multiplier product; /* applied on loading, unless the task goes `both_ways` */
    bool by_parts;         /* the real and the imaginary parts each get a real transform */
    bool both_ways;        /* it transforms, applies the product, and transforms back */
} sf_task;

static inline bool sf_task_is_real_at(const sf_task *task, int end) {
    return task->real_end == end || (task->both_ways && task->real_end >= 0);
}

/* An even row of reals is *packed*: it is transformed as a complex line of half its length. */
static inline bool sf_task_is_packed(const sf_task *task) {
    return task->real_end >= 0 && task->length % 2 == 0;
}

static inline int64_t sf_task_line_length(const sf_task *task) {
    return task->length / (sf_task_is_packed(task) ? 2 : 1);
}

static inline bool sf_task_is_mapped_at(const sf_task *task, int end) {
    return task->map[end].on || task->view[end].storage != SF_AS_COMPUTED;
}

/* Whether this end of a task stores the output's real rows, and must set their padding to 0. */
static inline bool sf_task_clears_padding(const sf_builder *builder, const sf_task *task, int end) {
    return builder->problem->clears_padding && end == SF_STORE && task->real_end == end &&
           task->view[end].array == SF_OUTPUT;
}

/* ---- axes.c, which calls on short_axis.c, self_sorting.c and long_axis.c ---- */

/* Appends the steps of one direction to the schedule. */
surefft_status sf_build_direction(sf_builder *builder, sf_direction direction);

/* Adds the passes of one task. */
surefft_status sf_build_axis(sf_builder *builder, const sf_task *task);

/* Adds one pass, for an axis whose lines fit a tile. */
surefft_status sf_build_short_axis(sf_builder *builder, const sf_task *task);

/* Whether a task's axis is strided, so long that a tile holds few of its lines, and possible to do
 * without scratch. For such a task sf_build_self_sorting adds one pass, or two in place. */
bool sf_may_self_sort(const sf_builder *builder, const sf_task *task);
surefft_status sf_build_self_sorting(sf_builder *builder, sf_task task);

/* Adds several passes, through scratch, for an axis whose lines fit no tile. */
surefft_status sf_build_long_axis(sf_builder *builder, sf_task task);

/* Whether sf_build_long_axis can take a task's lines forward, through a product and back, with one
 * pass that does all three for the last digit. */
bool sf_can_filter_long_axis(const sf_builder *builder, const sf_task *task);

/* Returns the batch axes along which members can be taken from one view to the other a few at a
 * time. In place, these are the axes along which one member's output cannot land on another's
 * input. */
sf_axes sf_separable_axes(const sf_problem *problem, const sf_view ends[2], bool in_place);

/* ---- overlap_save.c ---- */

/* Writes the schedule of a convolution that has blocked axes. */
surefft_status sf_build_blocks(sf_builder *builder);

/* ---- spectra.c ---- */

/* Appends the steps of a convolution that has no blocked axes. */
surefft_status sf_build_convolution(sf_builder *builder);

/* ---- digits.c ---- */

/* Returns the product of the digits from `first` up to `end`. */
int64_t sf_digits_product(const sf_digits *digits, int first, int end);

/* Factors a length into two digits or more, first the one that takes most room in a tile. The
 * result has no digits if a prime factor of the length fits no tile. */
sf_digits sf_digits_choose(const sf_target *target, int scalar_bytes, int64_t length);

/* Returns a length of at least `least` that splits into small radices. */
int64_t sf_smooth_length(int64_t least);

/* Returns the most points of a tile that a line of this length can need. */
int64_t sf_line_room(int64_t length);

/* ---- builder.c. A pass is started, given its ends, connected and added: see sf_pattern. ---- */

/* Returns a pass of plain complex lines that has no loops yet. */
sf_pass sf_builder_start_pass(const sf_builder *builder, int axis, int64_t length);

/* Gives a pass the map of one end of a task, with its weights, and on loading the product. */
surefft_status sf_builder_map_end(sf_builder *builder, const sf_task *task, int end, sf_pass *pass);

/* Points the pass's ends at two views, and adds a loop for each axis but its own. `pairable` axes
 * belong to one member. In a chain, the last loop is that of the units. */
void sf_builder_connect(const sf_builder *builder, sf_pass *pass, const sf_view *from,
                        const sf_view *to, sf_axes pairable);

/* Calls sf_pass_arrange, and appends the pass. Outside a chain it also gets a recipe and tables. */
surefft_status sf_builder_add_pass(sf_builder *builder, sf_pass *pass, int real_end);
surefft_status sf_builder_add_step(sf_builder *builder, const sf_step *step);

/* Returns an axis's stride in the spectrum that a convolution multiplies by, in bins, or else 0. */
int64_t sf_builder_bin_stride(const sf_builder *builder, int axis);

/* Returns an axis's stride in the gate of the input or of the output, in scalars, or else 0. */
int64_t sf_builder_gate_stride(const sf_builder *builder, int end, int axis);

/* Sets the builder's multiplier_offset from its problem. */
void sf_builder_skip_filters(sf_builder *builder);

/* Whether the slices of all but the axes `inside` are multiplied by the same bins. */
bool sf_builder_shares_spectrum(const sf_builder *builder, sf_axes inside);

/* Makes one of the library's arrays large enough for that many scalars. */
void sf_builder_reserve(const sf_builder *builder, sf_array array, int64_t scalars);

/* ---- chunks.c ---- */

/* Opens repeats so that a chunk has at most `most` indices along `axes` together, and shortens both
 * views to one chunk. Steps are repeated until the chunks are closed. Use a copy of the builder for
 * this, and drop it after closing. */
surefft_status sf_builder_open_chunks(sf_builder *builder, sf_view view[2], sf_axes axes,
                                      int64_t most);
void sf_builder_close_chunks(const sf_builder *builder);

/* ---- chain.c ---- */

/* Opens a chain whose units are the slices of all but the axes `inside`, and cuts both views down
 * to one unit. Passes go from the first view through `between` to the second. If `own` is set,
 * `between` is an array of the library's, and needs only a width and lengths. */
surefft_status sf_builder_open_chain(sf_builder *builder, sf_medium medium, sf_axes inside,
                                     sf_view view[2], sf_view *between, bool own);

/* Opens a chain through the cache whose passes work in place on equal pieces of one packed line. */
surefft_status sf_builder_open_chain_within(sf_builder *builder, sf_view *line, int64_t units);

/* Returns the bytes that the open chain's ring may take. */
int64_t sf_builder_ring_budget(const sf_builder *builder);

/* Ends the open chain, and has the device plan its passes together. */
surefft_status sf_builder_close_chain(sf_builder *builder);

/* ---- routes.c ---- */

/* Builds each of a decision's routes, and keeps the steps of the advised one or the cheapest. */
typedef surefft_status sf_route_builder(sf_builder *builder, const sf_route *route,
                                        const void *subject);
surefft_status sf_builder_decide(sf_builder *builder, sf_decision decision, sf_route_builder *build,
                                 const void *subject);

#endif
