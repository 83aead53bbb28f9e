/* All that is decided about a problem on a target: its passes, its tables and its scratch. */
#ifndef SF_PROGRAM_H
#define SF_PROGRAM_H

#include "passes/numbering.h"
#include "passes/tables.h"
#include "problem/buffers.h"

#include <stdio.h>

typedef struct sf_planner sf_planner;

/* What the planner knows of a device. */
typedef struct {
    const sf_planner *planner; /* the choices that this kind of device makes for itself */
    int cache_bytes; /* of a second-level cache that all processors share; 0 if each has its own */

    /* Only the CPU's planner reads these. */
    int threads;
    int vector_bytes;

    /* Only a GPU's planner reads these. Limits are a multiprocessor's unless they say "block". */
    int architecture; /* 90 for sm_90 */
    int shared_bytes, block_shared_bytes, reserved_shared_bytes;
    int registers, resident_threads, resident_blocks;
    int f64_slowdown; /* how many f32 operations take the time of one f64 operation */
    int processors;
    int memory_speed;    /* the bytes for each cycle of a multiprocessor, in percent of an H100's */
    int largest_cluster; /* of blocks that reach one another's shared memory */
} sf_target;

/* How much work one launch has, in round numbers. Both are 0 for a *large* launch, which fills the
 * device for long and takes all its data from device memory. */
typedef struct {
    int count;     /* of a lone pass's lines, or a chain's units */
    int footprint; /* the bytes that a run touches, as a percentage of the cache */
} sf_workload;

/* All that decides a kernel which is compiled for a plan: the recipe of one pass, or those of a
 * chain. It holds only ints, so that it can be compared as bytes. */
typedef struct {
    /* The *signature* says what the kernel has to do. It is these, the recipes' patterns and
     * the workload. */
    int count;
    sf_medium medium;             /* between the passes */
    int unit_lines[SF_MAX_CHAIN]; /* each pass's lines in a unit of a chain */
    int unit_bytes;               /* of a unit's points between the passes */

    /* The choices. All recipes have the same threads and blocks. */
    sf_recipe recipe[SF_MAX_CHAIN];
    int group_units;       /* through shared memory: how many a block takes */
    int tile_bytes, bytes; /* of shared memory: for the largest tile, and in all */
    int carve_out;

    /* The choices were made for this. It comes last, because it is no part of the kernel. */
    sf_workload workload;
} sf_design;

/* Runs the steps up to `end` once for each chunk of an axis, which is what bounds the scratch. */
typedef struct {
    int axis;
    int64_t length;            /* 0: the chunk of the same axis that an outer repeat has set */
    int64_t first, chunk;      /* the indices before `first` are left out */
    int64_t stride[SF_ARRAYS]; /* in bytes, for each index along the axis */
    int end;
} sf_repeat;

/* Makes one piece of work of the `count` passes that follow, so that their points cross memory
 * once. Their lines fall into the same independent *units*: planes, small volumes, long lines or
 * pieces of one. The passes describe one *group* of units, and each group moves their ends on by a
 * stride. Points that wait in scratch have a ring of *slots*, each for one group. */
typedef struct {
    sf_medium medium;
    int count;
    int64_t units;
    sf_chain_arguments arguments; /* for as many groups as are done at once */
} sf_chain;

typedef struct {
    enum {
        SF_PASS,
        SF_REPEAT,
        SF_CHAIN
    } kind;
    union {
        sf_repeat repeat;
        sf_chain chain;
        sf_pass pass;
    };
} sf_step;

typedef struct {
    int count;
    sf_step *step;
    double cost; /* predicted: on a GPU in bytes at the speed of a sweep, on the CPU in cycles */
} sf_schedule;

/* A program has a schedule for each direction, and one that completes the tables. */
enum {
    SF_SET_UP = 2,
    SF_SCHEDULES
};

enum {
    SF_MAX_DIGITS = 8,
    SF_MAX_ROUTES = 6
};

/* A line too long for a tile is a product of lengths that fit, which are its *digits*. */
typedef struct {
    int count;
    int64_t length[SF_MAX_DIGITS];
} sf_digits;

/* One way to turn the innermost axes, or one long axis, into passes and chains. */
typedef struct {
    sf_medium medium; /* between the passes; SF_MEMORY if they are not chained */
    int axes;         /* how many axes are chained; 0 for a route of one axis */
    sf_digits digits; /* if their product is not the axis's length, the axis is convolved */
} sf_route;

/* The routes that applied at one point of planning, their costs, and the one that was taken. */
typedef struct {
    sf_direction direction;
    int axis; /* the long axis, or -1 for the innermost axes */
    int count, taken;
    sf_route route[SF_MAX_ROUTES];
    double cost[SF_MAX_ROUTES];
} sf_decision;

typedef struct {
    sf_schedule schedule[SF_SCHEDULES];
    surefft_side reads[2], writes[2]; /* by direction */
    int kernel_count;                 /* on a GPU */
    sf_design *design;
    int decision_count;
    sf_decision *decision;
    sf_tables tables;
    sf_numbering numbering[2]; /* of the callback at each end */
    int threads;               /* on the CPU */
    int64_t copy_bytes, staging_bytes, line_bytes, counter_bytes;
    int64_t spectra_bytes[SF_SUMS + 1 - SF_FILTER_SPECTRA]; /* of those arrays */
    int64_t tail_offset;                                    /* in the inverse's output, in bytes */
    int64_t tile_bytes;                                     /* for each thread of the CPU */
} sf_program;

/* What to do whatever the cost model says: the routes that these decisions took, and these finished
 * designs for their signatures. */
typedef struct {
    int decision_count, design_count;
    const sf_decision *decision;
    const sf_design *design;
} sf_advice;

/* The side that a direction loads from, or stores to. */
static inline surefft_side sf_side_at(const sf_problem *problem, sf_direction direction, int end) {
    return end == SF_LOAD ? problem->reads[direction] : problem->writes[direction];
}

/* Plans a problem on a target. The advice may be NULL. On failure there is nothing to destroy. */
surefft_status sf_program_create(const sf_problem *problem, const sf_target *target,
                                 const sf_advice *advice, sf_program *program);
void sf_program_destroy(sf_program *program);

/* Sets *kernel to a design's index among the program's, and appends the design if it is new. */
surefft_status sf_program_add_kernel(sf_program *program, const sf_design *design, int *kernel);

/* Returns the scratch that a run needs, with room to align any pointer. */
size_t sf_program_scratch_bytes(const sf_program *program);

/* The addresses that one run works on. */
typedef struct {
    char *array[SF_ARRAYS];
    unsigned *counters;
    char *tiles;
    sf_call_arguments call[2];
} sf_addresses;

/* Works out the addresses of a run. For SF_SET_UP, `sides` is not read. */
sf_addresses sf_program_addresses(const sf_program *program, int schedule,
                                  const sf_region sides[SF_SIDES], char *scratch, char *tables);

/* Adds the data and the origins of a run's callbacks. */
void sf_addresses_set_calls(sf_addresses *addresses, const sf_call_arguments calls[2]);

/* A chain's arguments as its kernel takes them. */
typedef struct {
    sf_chain_arguments chain;
    sf_arguments pass[SF_MAX_CHAIN];
} sf_chain_run;

/* Moves the gate at one end of a chain's pass on by that many units. */
static inline void sf_chain_move_gate(const sf_pass *pass, int end, int64_t units,
                                      sf_port_arguments *port) {
    const int64_t distance = units * pass->port[end].gate.unit_stride;
    if (distance != 0) {
        port->gate.data += distance * sf_gate_scalar_bytes(&pass->recipe.pattern, end);
    }
}

/* What a back end does with the steps. A chain's passes are the steps after its own. */
typedef struct {
    surefft_status (*pass)(void *context, const sf_pass *pass, sf_arguments *arguments);
    surefft_status (*chain)(void *context, const sf_step *step, sf_chain_run *arguments);
} sf_runner;

/* Runs a schedule's passes and chains in order, until one fails. */
surefft_status sf_program_run(const sf_program *program, int schedule,
                              const sf_addresses *addresses, const sf_runner *runner,
                              void *context);

/* These write a program, and one recipe, as `surefft plan` shows them. */
void sf_program_print(FILE *out, const sf_program *program, const sf_target *target);
void sf_recipe_print(FILE *out, const sf_recipe *recipe);

#endif
