/* Fits a program to the workspace limit, and walks through its steps. */
#include "plan/program.h"

#include "base/integers.h"
#include "base/status.h"
#include "plan/builder.h"
#include "plan/cpu_plan.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* Each level quarters the scratch for chunks, and halves the threads. This one has neither. */
    LEANEST = 14
};

static void forget_schedules(sf_program *program) {
    const sf_program old = *program;
    memset(program, 0, sizeof *program);
    program->recipe_count = old.recipe_count;
    program->recipe = old.recipe;
    for (int i = 0; i < SF_SCHEDULES; i++) {
        free(old.schedule[i].step);
    }
    free(old.tables.table);
}

void sf_program_destroy(sf_program *program) {
    forget_schedules(program);
    free(program->recipe);
    *program = (sf_program){0};
}

size_t sf_program_scratch_bytes(const sf_program *program) {
    const int64_t bytes =
        program->staging_bytes + program->line_bytes + program->tile_bytes * program->threads;
    return (size_t)(bytes > 0 ? bytes + SF_ALIGNMENT : 0);
}

static surefft_status build(const sf_problem *problem, const sf_target *target, int level,
                            sf_program *program) {
    /* Staging stays inside the contract's 4 MiB. Long lines come in chunks that mostly stay in the
     * cache between their passes, yet keep every processor busy. */
    const int64_t line_bytes = target->gpu ? 48 << 20 : sf_cpu_line_budget(target);
    sf_builder builder = {
        .problem = problem,
        .target = target,
        .program = program,
        .staging_budget = ((int64_t)3 << 20) >> 2 * level,
        .line_budget = line_bytes >> 2 * level,
    };
    program->threads = sf_cpu_threads(problem, target->threads >> level);
    program->tables.scalar_bytes = problem->scalar_bytes;
    for (sf_direction direction = SF_FORWARD; direction <= SF_INVERSE; direction++) {
        if (problem->runs[direction] && !problem->empty) {
            SF_TRY(sf_build_direction(&builder, direction));
        }
    }
    return SUREFFT_OK;
}

static surefft_status fit(const sf_problem *problem, const sf_target *target, sf_program *program) {
    const size_t limit = problem->given.workspace_limit;
    size_t least = SIZE_MAX;
    for (int level = 0; level <= LEANEST; level++) {
        forget_schedules(program);
        SF_TRY(build(problem, target, level, program));
        const size_t needed = (size_t)program->tables.bytes + sf_program_scratch_bytes(program);
        if (limit == 0 || needed <= limit) {
            return SUREFFT_OK;
        }
        least = needed < least ? needed : least;
    }
    return SF_FAIL(SUREFFT_ERROR_WORKSPACE_LIMIT,
                   "%s needs at least %zu bytes of workspace, but workspace_limit is %zu; raise "
                   "it, or set it to 0 for no limit",
                   sf_problem_title(problem).text, least, limit);
}

surefft_status sf_program_create(const sf_problem *problem, const sf_target *target,
                                 sf_program *program) {
    *program = (sf_program){0};
    const surefft_status status = fit(problem, target, program);
    if (status != SUREFFT_OK) {
        sf_program_destroy(program);
    }
    return status;
}

sf_addresses sf_program_addresses(const sf_program *program, char *input, char *output,
                                  char *scratch, char *tables) {
    sf_addresses addresses = {{[SF_INPUT] = input, [SF_OUTPUT] = output, [SF_TABLES] = tables},
                              NULL};
    if (scratch) {
        addresses.array[SF_STAGING] = scratch + -(uintptr_t)scratch % SF_ALIGNMENT;
        addresses.array[SF_LINES] = addresses.array[SF_STAGING] + program->staging_bytes;
        addresses.tiles = addresses.array[SF_LINES] + program->line_bytes;
    }
    return addresses;
}

typedef struct {
    const sf_step *steps;
    int scalar_bytes;
    sf_pass_runner *run;
    void *context;
} walker;

typedef struct {
    sf_addresses addresses;
    int64_t chunks[SUREFFT_MAX_RANK];
} position;

static surefft_status walk(const walker *w, int first, int end, const position *at);

static surefft_status repeat_steps(const walker *w, int index, const position *at) {
    const sf_repeat *repeat = &w->steps[index].repeat;
    const int64_t length = repeat->length ? repeat->length : at->chunks[repeat->axis];
    for (int64_t start = 0; start < length; start += repeat->chunk) {
        position inner = *at;
        inner.chunks[repeat->axis] = sf_min(repeat->chunk, length - start);
        for (int array = 0; array < SF_ARRAYS; array++) {
            if (repeat->stride[array] != 0) {
                inner.addresses.array[array] += start * repeat->stride[array] * w->scalar_bytes;
            }
        }
        SF_TRY(walk(w, index + 1, repeat->end, &inner));
    }
    return SUREFFT_OK;
}

static surefft_status walk(const walker *w, int first, int end, const position *at) {
    for (int index = first; index < end;) {
        const sf_step *step = &w->steps[index];
        if (step->repeats) {
            SF_TRY(repeat_steps(w, index, at));
            index = step->repeat.end;
        } else {
            sf_arguments arguments;
            sf_pass_resolve(&step->pass, at->addresses.array, at->chunks, &arguments);
            SF_TRY(w->run(w->context, &step->pass, &arguments));
            index++;
        }
    }
    return SUREFFT_OK;
}

surefft_status sf_program_run(const sf_program *program, int schedule,
                              const sf_addresses *addresses, sf_pass_runner *run, void *context) {
    const walker w = {program->schedule[schedule].step, program->tables.scalar_bytes, run, context};
    const position start = {.addresses = *addresses};
    return walk(&w, 0, program->schedule[schedule].count, &start);
}
