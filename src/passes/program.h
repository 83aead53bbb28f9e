/* All that is decided about a problem on a target: its passes, its tables and its scratch. */
#ifndef SF_PROGRAM_H
#define SF_PROGRAM_H

#include "passes/digits.h"
#include "passes/tables.h"
#include "problem/buffers.h"

#include <stdio.h>

/* All that decides a kernel which is compiled for a plan: the recipe of one pass, or those of a
 * chain. It holds only ints, so that it can be compared as bytes. */
typedef struct {
    /* What the kernel has to do. The recipes' patterns belong to this too. */
    int count;
    sf_medium medium;             /* between the passes */
    int unit_lines[SF_MAX_CHAIN]; /* each pass's lines in a unit of a chain */
    int unit_bytes;               /* of a unit's points between the passes */

    /* The choices. All recipes have the same threads and blocks. */
    sf_recipe recipe[SF_MAX_CHAIN];
    int group_units;       /* through shared memory: how many a block takes */
    int tile_bytes, bytes; /* of shared memory: for the largest tile, and in all */
    int carve_out;
} sf_design;

/* Runs the steps up to `end` once for each chunk of an axis, which is what bounds the scratch. */
typedef struct {
    int axis;
    int64_t length; /* 0: the chunk of the same axis that an outer repeat has set */
    int64_t chunk;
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
    int kernel;
    int64_t units;
    sf_chain_arguments arguments; /* of a piece of as many groups as are done at once */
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
    double cost;
} sf_schedule;

/* A program has a schedule for each direction, and one that completes the tables. */
enum {
    SF_SET_UP = 2,
    SF_SCHEDULES
};

/* One way to do the innermost axes, or one long or narrow axis. */
typedef struct {
    sf_medium medium; /* between the passes; SF_MEMORY if they are not chained */
    int axes;         /* that are chained; 0 for one axis */
    sf_digits digits; /* of one axis; if their product is not its length, of a convolution */
} sf_route;

enum {
    SF_MAX_ROUTES = 6
};

/* The routes that were open, and the one that was taken. */
typedef struct {
    sf_direction direction;
    int axis; /* the one, or -1 */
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
    int threads; /* on the CPU */
    int64_t staging_bytes, line_bytes, counter_bytes;
    int64_t borrowed_offset;   /* in the inverse's output, in bytes */
    int64_t multiplier_offset; /* of the first member's filter in the spectrum, in bytes */
    int64_t tile_bytes;        /* for each thread of the CPU */
} sf_program;

/* What to do whatever the cost model says: the routes that these decisions took, and these finished
 * designs for their tasks. */
typedef struct {
    int decision_count, design_count;
    const sf_decision *decision;
    const sf_design *design;
} sf_advice;

/* On failure there is nothing to destroy. */
surefft_status sf_program_create(const sf_problem *problem, const sf_target *target,
                                 const sf_advice *advice, sf_program *program);
void sf_program_destroy(sf_program *program);

/* With room to align any pointer. */
size_t sf_program_scratch_bytes(const sf_program *program);

/* The addresses that one run works on. */
typedef struct {
    char *array[SF_ARRAYS];
    unsigned *counters;
    char *tiles;
} sf_addresses;

/* The set-up has no sides. */
sf_addresses sf_program_addresses(const sf_program *program, int schedule,
                                  const sf_region sides[SF_SIDES], char *scratch, char *tables);

/* A chain's arguments as its kernel takes them. */
typedef struct {
    sf_chain_arguments chain;
    sf_arguments pass[SF_MAX_CHAIN];
} sf_chain_run;

/* What a back end does with the steps. A chain's passes are the steps after its own. */
typedef struct {
    surefft_status (*pass)(void *context, const sf_pass *pass, sf_arguments *arguments);
    surefft_status (*chain)(void *context, const sf_step *step, sf_chain_run *arguments);
} sf_runner;

/* Runs a schedule's passes and chains in order, until one fails. */
surefft_status sf_program_run(const sf_program *program, int schedule,
                              const sf_addresses *addresses, const sf_runner *runner,
                              void *context);

void sf_program_print(FILE *out, const sf_program *program, const sf_target *target);
void sf_recipe_print(FILE *out, const sf_recipe *recipe);

#endif
