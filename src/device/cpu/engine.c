/* Makes a program ready on the CPU, and runs it. */
#include "device/cpu/engine.h"

#include "base/integers.h"
#include "base/pages.h"
#include "base/pool.h"
#include "base/status.h"
#include "device/cpu/scratch.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

typedef struct cpu_engine cpu_engine;

/* What a shortcut needs of one direction. */
typedef struct {
    sf_cpu_job job; /* of a lone line */
    cpu_engine *engine;
    const sf_program *program;
    sf_direction direction;
} cpu_shortcut;

struct cpu_engine {
    char *tables;
    sf_cpu_scratch scratch;
    cpu_shortcut shortcut[2];
    /* Of a direction that is one pass, but for its two addresses. Working them out anew would take
     * as long as a short line does. */
    sf_arguments lone[2];
};

static surefft_status allocate(const sf_device *device, size_t bytes, const char *purpose,
                               char **memory) {
    (void)device;
    *memory = sf_pages_allocate(bytes, SF_ALIGNMENT);
    return *memory ? SUREFFT_OK : SF_OUT_OF_MEMORY(bytes, purpose);
}

static const sf_pass *lone_pass(const sf_program *program, int schedule) {
    const sf_schedule *steps = &program->schedule[schedule];
    const sf_pattern *pattern = steps->count == 1 ? &steps->step->pass.recipe.pattern : NULL;
    return schedule != SF_SET_UP && pattern && !pattern->product &&
                   !pattern->end[SF_LOAD].map.gate && !pattern->end[SF_STORE].map.gate &&
                   !program->numbering[SF_LOAD].code && !program->numbering[SF_STORE].code
               ? &steps->step->pass
               : NULL;
}

static void run_steps(const cpu_engine *engine, const sf_program *program, int schedule,
                      const sf_addresses *addresses) {
    sf_cpu_job common = {.tables = engine->tables,
                         .tiles = addresses->tiles,
                         .tile_bytes = program->tile_bytes,
                         .threads = program->threads,
                         .numbering = program->numbering};
    const sf_pass *pass = lone_pass(program, schedule);
    if (!pass) {
        (void)sf_program_run(program, schedule, addresses, &sf_cpu_runner, &common);
        return;
    }
    sf_arguments arguments;
    memcpy(&arguments, &engine->lone[schedule], offsetof(sf_arguments, loop[1]));
    for (int d = 1; d < pass->loop_count; d++) {
        arguments.loop[d] = engine->lone[schedule].loop[d];
    }
    arguments.port[SF_LOAD].data = addresses->array[SF_INPUT];
    arguments.port[SF_STORE].data = addresses->array[SF_OUTPUT];
    (void)sf_cpu_runner.pass(&common, pass, &arguments);
}

/* The schedule that completes the tables has an empty run. */
static surefft_status run_schedule(cpu_engine *engine, const sf_program *program, int schedule,
                                   const sf_run *run) {
    char *given = run->scratch.begin;
    char *scratch = given;
    SF_TRY(given ? SUREFFT_OK : sf_cpu_scratch_take(&engine->scratch, &scratch));
    sf_addresses addresses =
        sf_program_addresses(program, schedule, run->side, scratch, engine->tables);
    sf_addresses_set_calls(&addresses, run->call);
    run_steps(engine, program, schedule, &addresses);
    if (!given) {
        sf_cpu_scratch_return(&engine->scratch, scratch);
    }
    return SUREFFT_OK;
}

static surefft_status load(const sf_device *device, const sf_program *program, bool with_scratch,
                           void **result) {
    cpu_engine *engine = *result = calloc(1, sizeof *engine);
    if (!engine) {
        return SF_OUT_OF_MEMORY(sizeof *engine, "the plan");
    }
    SF_TRY(allocate(device, (size_t)program->tables.bytes, "the plan's tables", &engine->tables));
    SF_TRY(
        sf_cpu_scratch_create(&engine->scratch, sf_program_scratch_bytes(program), with_scratch));
    sf_pool_prepare(program->threads);
    SF_TRY(sf_tables_fill(&program->tables, sf_cpu_fill_table, engine->tables));
    for (int schedule = SF_FORWARD; schedule <= SF_INVERSE; schedule++) {
        const sf_region any = {.zero = engine->tables};
        const sf_region sides[SF_SIDES] = {any, any, any, any};
        if (lone_pass(program, schedule)) {
            sf_pass_resolve(
                lone_pass(program, schedule),
                sf_program_addresses(program, schedule, sides, NULL, engine->tables).array, NULL,
                &engine->lone[schedule]);
        }
    }
    const bool complete = program->schedule[SF_SET_UP].count == 0;
    return complete ? SUREFFT_OK : run_schedule(engine, program, SF_SET_UP, &(sf_run){0});
}

static void unload(void *subject) {
    cpu_engine *engine = subject;
    free(engine->tables);
    free(engine->scratch.memory);
    free(engine);
}

static surefft_status run_program(void *engine, const sf_program *program, const sf_run *run) {
    return run_schedule(engine, program, (int)run->direction, run);
}

static surefft_status run_shortcut(const void *subject, const char *from, char *to) {
    const cpu_shortcut *way = subject;
    sf_run run = {.side[SUREFFT_SPECTRUM].zero = to};
    run.side[way->program->reads[way->direction]].zero = (char *)from;
    run.side[way->program->writes[way->direction]].zero = to;
    return run_schedule(way->engine, way->program, (int)way->direction, &run);
}

static void find_shortcut(void *subject, const sf_program *program, sf_direction direction,
                          sf_shortcut *shortcut) {
    cpu_engine *engine = subject;
    cpu_shortcut *way = &engine->shortcut[direction];
    *way = (cpu_shortcut){.engine = engine, .program = program, .direction = direction};
    const sf_pass *pass = lone_pass(program, (int)direction);
    sf_cpu_line_kernel *kernel = NULL;
    if (pass) {
        way->job = (sf_cpu_job){&pass->recipe.pattern, sf_cpu_recipe_of(pass),
                                &engine->lone[direction], .tables = engine->tables};
        kernel = sf_cpu_line_kernel_of(&way->job);
    }
    shortcut->run = kernel ? kernel : run_shortcut;
    shortcut->subject = kernel ? (const void *)&way->job : way;
}

static void release(char *memory) {
    free(memory);
}

const sf_backend sf_cpu_backend = {
    .describe = sf_cpu_describe,
    .allocate = allocate,
    .release = release,
    .load = load,
    .run = run_program,
    .unload = unload,
    .find_shortcut = find_shortcut,
};
