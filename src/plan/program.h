/* All that is decided about a problem on a target: its passes, its tables and its scratch. */
#ifndef SF_PROGRAM_H
#define SF_PROGRAM_H

#include "plan/tables.h"
#include "plan/target.h"
#include "problem/problem.h"

/* Runs the steps up to `end` once for each chunk of an axis, which is what bounds the scratch. */
typedef struct {
    int axis;
    int64_t length; /* 0: the chunk of the same axis that an outer repeat has set */
    int64_t chunk;
    int64_t stride[SF_ARRAYS]; /* in scalars, for each index along the axis */
    int end;
} sf_repeat;

typedef struct {
    bool repeats;
    union {
        sf_repeat repeat;
        sf_pass pass;
    };
} sf_step;

typedef struct {
    int count;
    sf_step *step;
} sf_schedule;

/* A program has a schedule for each direction, and one that completes the tables. */
enum {
    SF_SET_UP = 2,
    SF_SCHEDULES
};

typedef struct {
    sf_schedule schedule[SF_SCHEDULES];
    int recipe_count; /* different ones: a GPU compiles a kernel for each */
    sf_recipe *recipe;
    sf_tables tables;
    int threads; /* on the CPU */
    int64_t staging_bytes, line_bytes;
    int64_t tile_bytes; /* for each thread of the CPU */
} sf_program;

/* On failure there is nothing to destroy. */
surefft_status sf_program_create(const sf_problem *problem, const sf_target *target,
                                 sf_program *program);
void sf_program_destroy(sf_program *program);

/* With room to align any pointer. */
size_t sf_program_scratch_bytes(const sf_program *program);

/* The addresses that one run works on. */
typedef struct {
    char *array[SF_ARRAYS];
    char *tiles;
} sf_addresses;

sf_addresses sf_program_addresses(const sf_program *program, char *input, char *output,
                                  char *scratch, char *tables);

/* Calls `run` for each pass of a schedule, in order, until one fails. */
typedef surefft_status sf_pass_runner(void *context, const sf_pass *pass, sf_arguments *arguments);
surefft_status sf_program_run(const sf_program *program, int schedule,
                              const sf_addresses *addresses, sf_pass_runner *run, void *context);

void sf_program_print(FILE *out, const sf_program *program, const sf_target *target);
void sf_recipe_print(FILE *out, const sf_recipe *recipe);

#endif
