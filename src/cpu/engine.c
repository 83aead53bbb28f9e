/* Makes a program ready on the CPU, and shares each pass's lines among the threads. */
#include "cpu/engine.h"

#include "base/integers.h"
#include "base/pages.h"
#include "base/pool.h"
#include "base/status.h"
#include "cpu/levels.h"

#include <stdatomic.h>
#include <stdlib.h>

enum {
    /* Points that a thread takes at a time: few enough to share a pass evenly, and enough that
     * threads rarely meet in a cache line or at the counter. */
    SHARE_POINTS = 1 << 14
};

typedef struct {
    sf_cpu_kernel *kernel;
    char *tables;
    char *scratch;
    atomic_bool scratch_is_taken;
} cpu_engine;

static surefft_status allocate_for(const char *purpose, size_t bytes, char **memory) {
    *memory = sf_pages_allocate(bytes, SF_ALIGNMENT);
    return *memory ? SUREFFT_OK : SF_OUT_OF_MEMORY(bytes, purpose);
}

typedef struct {
    const cpu_engine *engine;
    const sf_program *program;
    char *tiles;
    const sf_recipe *recipe;
    const sf_arguments *arguments;
    int64_t share; /* lines */
} job;

static void run_share(void *context, int64_t index, int worker) {
    const job *j = context;
    const int64_t end = sf_min((index + 1) * j->share, j->arguments->line_count);
    j->engine->kernel(j->recipe, j->arguments, index * j->share, end,
                      j->tiles + worker * j->program->tile_bytes);
}

static surefft_status run_pass(void *context, const sf_pass *pass, sf_arguments *arguments) {
    job *j = context;
    j->recipe = &pass->recipe;
    j->arguments = arguments;
    j->share =
        sf_round_up(sf_divide_up(SHARE_POINTS, pass->recipe.line.length), pass->recipe.tile.lines);
    sf_parallel_for(sf_divide_up(arguments->line_count, j->share), j->program->threads, run_share,
                    j);
    return SUREFFT_OK;
}

static surefft_status run_schedule(cpu_engine *engine, const sf_program *program, int schedule,
                                   char *input, char *output, char *scratch) {
    /* A run that finds the plan's scratch in use has its own, so that threads never wait. */
    const bool borrows =
        !scratch && engine->scratch && !atomic_exchange(&engine->scratch_is_taken, true);
    char *own = NULL;
    if (!scratch && !borrows) {
        SF_TRY(allocate_for("a run's scratch", sf_program_scratch_bytes(program), &own));
    }
    scratch = borrows ? engine->scratch : own ? own : scratch;
    const sf_addresses addresses =
        sf_program_addresses(program, input, output, scratch, engine->tables);
    job j = {.engine = engine, .program = program, .tiles = addresses.tiles};
    const surefft_status status = sf_program_run(program, schedule, &addresses, run_pass, &j);
    if (borrows) {
        engine->scratch_is_taken = false;
    }
    free(own);
    return status;
}

static surefft_status create(const sf_program *program, const sf_target *target, int ordinal,
                             bool with_scratch, void **result) {
    (void)ordinal;
    cpu_engine *engine = *result = calloc(1, sizeof *engine);
    if (!engine) {
        return SF_OUT_OF_MEMORY(sizeof *engine, "the plan");
    }
    engine->kernel = sf_cpu_kernel_for(target, program->tables.scalar_bytes);
    SF_TRY(allocate_for("the plan's tables", (size_t)program->tables.bytes, &engine->tables));
    if (with_scratch) {
        SF_TRY(allocate_for("the plan's scratch", sf_program_scratch_bytes(program),
                            &engine->scratch));
    }
    SF_TRY(sf_tables_fill(&program->tables, engine->tables));
    const bool complete = program->schedule[SF_SET_UP].count == 0;
    return complete ? SUREFFT_OK : run_schedule(engine, program, SF_SET_UP, NULL, NULL, NULL);
}

static void destroy(void *subject) {
    cpu_engine *engine = subject;
    free(engine->tables);
    free(engine->scratch);
    free(engine);
}

static surefft_status run_program(void *engine, const sf_program *program, const sf_run *run) {
    return run_schedule(engine, program, (int)run->direction, run->side[run->direction].zero,
                        run->side[!run->direction].zero, run->scratch.begin);
}

static surefft_status allocate(void *engine, size_t bytes, char **memory) {
    (void)engine;
    return allocate_for("the buffer", bytes, memory);
}

static void release(char *memory) {
    free(memory);
}

const sf_backend sf_cpu_backend = {
    .memory = SUREFFT_MEMORY_HOST,
    .create = create,
    .destroy = destroy,
    .run = run_program,
    .allocate = allocate,
    .release = release,
    .copy = sf_copy_host_rows,
};
