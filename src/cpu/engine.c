/* Makes a program ready on the CPU, and shares each pass's lines among the threads. */
#include "cpu/engine.h"

#include "base/integers.h"
#include "base/pages.h"
#include "base/pool.h"
#include "base/status.h"
#include "cpu/levels.h"

#include <stdatomic.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* The fewest points that a thread takes at a time: few enough to share a pass evenly, and
     * enough that threads rarely meet in a cache line or at the counter. */
    SHARE_POINTS = 1 << 13,
    /* For each thread, in a large pass. Nothing is fetched ahead for the first tile of a share. */
    SHARES = 16
};

typedef struct {
    char *tables;
    char *scratch;
    atomic_bool scratch_is_taken;
    /* Of a direction that is one pass, but for its two addresses. Working them out anew would take
     * as long as a short line does. */
    sf_arguments lone[2];
} cpu_engine;

static surefft_status allocate_for(const char *purpose, size_t bytes, char **memory) {
    *memory = sf_pages_allocate(bytes, SF_ALIGNMENT);
    return *memory ? SUREFFT_OK : SF_OUT_OF_MEMORY(bytes, purpose);
}

typedef struct {
    sf_cpu_job job;
    int64_t tile_bytes;
    int64_t share, shares; /* lines in each, and how many; the last takes what is left over */
} sharing;

static void run_share(void *context, int64_t index, int worker) {
    const sharing *all = context;
    const int64_t first = index * all->share;
    const int64_t end =
        index + 1 < all->shares ? first + all->share : all->job.arguments->line_count;
    sf_cpu_kernel_for (&all->job)(&all->job, first, end, all->job.tiles + worker * all->tile_bytes);
}

/* Whole runs of the fastest loop if there are enough of them, so that no vector is cut short. */
static int64_t share_of(const sf_cpu_job *job) {
    const sf_cpu_recipe *recipe = job->recipe;
    const sf_arguments *arguments = job->arguments;
    const int64_t share = sf_max(sf_divide_up(SHARE_POINTS, job->pattern->length),
                                 arguments->line_count / ((int64_t)SHARES * job->threads));
    if (arguments->loop_count > 1 && arguments->loop[0].length <= 2 * share) {
        return sf_round_up(share, arguments->loop[0].length);
    }
    return sf_round_up(share, recipe->kernel == SF_CPU_FOLDED ? 1
                              : recipe->kernel == SF_CPU_MEMBERS
                                  ? recipe->members.group
                                  : recipe->lanes * recipe->line[0].width);
}

static surefft_status run_pass(void *context, const sf_pass *pass, sf_arguments *arguments) {
    sharing *all = context;
    all->job.pattern = &pass->recipe.pattern;
    all->job.recipe = &pass->cpu;
    all->job.arguments = arguments;
    if (all->job.threads == 1 || pass->cpu.fold.team) {
        sf_cpu_kernel_for (&all->job)(&all->job, 0, arguments->line_count, all->job.tiles);
        return SUREFFT_OK;
    }
    all->share = share_of(&all->job);
    all->shares = sf_max(1, (arguments->line_count + all->share / 2) / all->share);
    sf_parallel_for(all->shares, all->job.threads, run_share, all);
    return SUREFFT_OK;
}

static const sf_pass *lone_pass(const sf_program *program, int schedule) {
    const sf_schedule *steps = &program->schedule[schedule];
    return schedule != SF_SET_UP && steps->count == 1 ? &steps->step->pass : NULL;
}

static void run_steps(const cpu_engine *engine, const sf_program *program, int schedule,
                      const sf_addresses *addresses) {
    sharing all = {
        {.tables = engine->tables, .tiles = addresses->tiles, .threads = program->threads},
        .tile_bytes = program->tile_bytes};
    const sf_pass *pass = lone_pass(program, schedule);
    if (!pass) {
        (void)sf_program_run(program, schedule, addresses, &(sf_runner){.pass = run_pass}, &all);
        return;
    }
    sf_arguments arguments;
    memcpy(&arguments, &engine->lone[schedule], offsetof(sf_arguments, loop[1]));
    for (int d = 1; d < pass->loop_count; d++) {
        arguments.loop[d] = engine->lone[schedule].loop[d];
    }
    arguments.port[SF_LOAD].data = addresses->array[SF_INPUT];
    arguments.port[SF_STORE].data = addresses->array[SF_OUTPUT];
    (void)run_pass(&all, pass, &arguments);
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
    run_steps(engine, program, schedule, &addresses);
    if (borrows) {
        atomic_store_explicit(&engine->scratch_is_taken, false, memory_order_release);
    } else {
        free(own);
    }
    return SUREFFT_OK;
}

static surefft_status create(const sf_program *program, const sf_target *target, int ordinal,
                             bool with_scratch, void **result) {
    (void)target;
    (void)ordinal;
    cpu_engine *engine = *result = calloc(1, sizeof *engine);
    if (!engine) {
        return SF_OUT_OF_MEMORY(sizeof *engine, "the plan");
    }
    SF_TRY(allocate_for("the plan's tables", (size_t)program->tables.bytes, &engine->tables));
    if (with_scratch) {
        SF_TRY(allocate_for("the plan's scratch", sf_program_scratch_bytes(program),
                            &engine->scratch));
    }
    sf_pool_prepare(program->threads);
    SF_TRY(sf_tables_fill(&program->tables, engine->tables));
    for (int schedule = SF_FORWARD; schedule <= SF_INVERSE; schedule++) {
        char *any = engine->tables;
        if (lone_pass(program, schedule)) {
            sf_pass_resolve(lone_pass(program, schedule),
                            sf_program_addresses(program, any, any, NULL, any).array, NULL,
                            &engine->lone[schedule]);
        }
    }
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
