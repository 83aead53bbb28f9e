/* Gives an engine a program's kernels and tables, and queues the program's passes. */
#include "base/arrays.h"
#include "device/cuda/fallback.h"
#include "device/gpu/callbacks.h"
#include "device/gpu/long_tables.h"
#include "device/gpu/plan.h"

#include <stdlib.h>
#include <string.h>

/* Runs that take longer than moving this many bytes gain less than 1 % by a graph. */
static const double most_graphed_bytes = 1e9;

typedef struct {
    const sf_program *program;
    int schedule;
    const sf_run *run;
} job;

/* A job whose passes are being launched. */
typedef struct {
    const sf_cuda_engine *engine;
    const job *job;
    char *scratch;
    bool captured;
    sf_start start; /* of a kernel that waits for the one before it to end */
    int launches;
    bool multiplies; /* the pass or chain that is being launched has a product */
} queue;

/* Only our own kernels are overtaken, and not in the caller's graph, whose edges some programs
 * walk. Nor does a kernel start early if it multiplies by spectra that the run itself has made. It
 * reads those as constants, which a compiler may load before the kernel has waited for them. */
static sf_start next_start(queue *to) {
    sf_start start = to->start;
    start.early = to->launches++ > 0 && to->engine->architecture >= 90 && !to->captured &&
                  !(to->multiplies && to->job->program->spectra_bytes[0] > 0);
    return start;
}

static const sf_kernel *common_kernel(const sf_cuda_engine *engine, int which) {
    return engine->kernels[engine->kernel_count - SF_COMMON_KERNELS + which];
}

static surefft_status launch_general(void *context, const sf_general_design *general,
                                     int64_t blocks, sf_general_arguments *arguments) {
    queue *to = context;
    sf_start start = next_start(to);
    start.threads = general->threads;
    start.shared_bytes = general->bytes;
    start.cluster = general->cluster;
    arguments->bytecode = to->engine->bytecode;
    return sf_kernel_launch(common_kernel(to->engine, SF_GENERAL_KERNEL), blocks, arguments, start);
}

static surefft_status launch_pass(void *context, const sf_pass *pass, sf_arguments *arguments) {
    queue *to = context;
    to->multiplies = pass->recipe.pattern.product;
    if (sf_fallback_serves(to->engine, pass->kernel)) {
        return sf_general_run_pass(&to->engine->fallback->general[pass->kernel], arguments,
                                   launch_general, to);
    }
    return sf_kernel_launch_pass(to->engine->kernels[pass->kernel], &pass->recipe.tile, arguments,
                                 next_start(to));
}

/* Some programs update a graph by copying the parameters of its kernels alone, which would leave a
 * memset aimed at other counters. So in a graph the chain's own kernel clears them. */
static surefft_status clear_counters(const queue *to, const sf_kernel *kernel,
                                     const sf_chain_run *arguments, int links) {
    if (to->captured || to->start.draft) {
        sf_chain_run no_groups = *arguments;
        no_groups.chain.groups = 0;
        return sf_kernel_launch(kernel, 1, &no_groups, to->start);
    }
    const size_t counters = SF_FIRST_COUNTER + arguments->chain.slots * (size_t)links;
    return SF_CUDA(cuMemsetD32Async, arguments->chain.counters, 0, counters, to->start.stream);
}

static surefft_status launch_chain(void *context, const sf_step *step, sf_chain_run *arguments) {
    queue *to = context;
    to->multiplies = false;
    for (int i = 1; i <= step->chain.count; i++) {
        to->multiplies |= step[i].pass.recipe.pattern.product != SF_NO_PRODUCT;
    }
    if (sf_fallback_serves(to->engine, step[1].pass.kernel)) {
        return sf_general_run_chain(&to->engine->fallback->general[step[1].pass.kernel],
                                    &step->chain, arguments, launch_general, to);
    }
    const sf_chain_arguments *chain = &arguments->chain;
    const sf_kernel *kernel = to->engine->kernels[step[1].pass.kernel];
    /* The first pass may prefetch from later groups. */
    arguments->pass[0].line_count =
        ((int64_t)(chain->groups - 1) * chain->group_units + chain->last_units) *
        chain->link[0].unit_lines;
    /* The kernel's passes end after their first loop: see SF_KEPT_LOOPS. */
    const size_t kept = offsetof(sf_arguments, loop[1]);
    for (int i = 1; i < step->chain.count; i++) {
        memmove((char *)arguments->pass + (size_t)i * kept, &arguments->pass[i], kept);
    }
    const sf_start start = next_start(to);
    if (step->chain.medium == SF_SHARED) {
        const int64_t blocks = chain->groups * sf_max(1, step[1].pass.recipe.tile.cluster);
        return sf_kernel_launch(kernel, blocks, arguments, start);
    }
    SF_TRY(clear_counters(to, kernel, arguments, step->chain.count));
    return sf_kernel_launch(kernel, sf_tickets_count(chain, step->chain.count), arguments,
                            to->start);
}

static surefft_status launch_passes(void *subject, cu_stream stream, sf_graph_draft *draft) {
    queue to = *(const queue *)subject;
    const job *j = to.job;
    to.start = (sf_start){.stream = stream, .draft = draft};
    sf_addresses addresses =
        sf_program_addresses(j->program, j->schedule, j->run->side, to.scratch, to.engine->tables);
    sf_addresses_set_calls(&addresses, j->run->call);
    return sf_program_run(j->program, j->schedule, &addresses,
                          &(sf_runner){launch_pass, launch_chain}, &to);
}

static surefft_status queue_passes(const sf_cuda_engine *engine, const void *subject, char *scratch,
                                   const sf_capture *capture) {
    const job *j = subject;
    queue to = {.engine = engine, .job = j, .scratch = scratch, .captured = capture->active};
    /* A graph would keep the general kernel after the run's own have been compiled. */
    if (!engine->graphs || capture->active || sf_fallback_serves_any(engine, j->schedule)) {
        return launch_passes(&to, capture->stream, NULL);
    }
    sf_graph_key key = {.schedule = j->schedule, .scratch = scratch};
    for (int side = 0; side < SF_SIDES; side++) {
        key.side[side] = j->run->side[side].zero;
    }
    memcpy(key.call, j->run->call, sizeof key.call);
    return sf_graph_cache_queue(engine->graphs, key, capture->stream, launch_passes, &to);
}

/* A program that is being loaded, and what the host has computed for it. */
typedef struct {
    const sf_device *device;
    const sf_program *program;
    const sf_cuda_engine *engine;
    sf_bytecode bytecode;
    char *values; /* laid out like the tables, of which the long ones are left untouched */
} loading;

static surefft_status queue_long_table(const loading *l, const sf_table *table, cu_stream stream) {
    enum {
        BLOCK_ENTRIES = 1024
    };
    sf_table_arguments arguments =
        sf_long_table_arguments(table, l->program->tables.scalar_bytes, l->engine->tables);
    return sf_kernel_launch(common_kernel(l->engine, SF_TABLE_KERNEL),
                            sf_min(sf_divide_up(table->count, BLOCK_ENTRIES), 1 << 20), &arguments,
                            (sf_start){.stream = stream});
}

static surefft_status queue_copy(const loading *l, int64_t begin, int64_t end, cu_stream stream) {
    return begin < end ? SF_CUDA(cuMemcpyAsync, l->engine->tables + begin, l->values + begin,
                                 (size_t)(end - begin), stream)
                       : SUREFFT_OK;
}

/* Computes the long tables, copies the runs of others between them, and completes them all. */
static surefft_status queue_tables(const void *subject, void *stream) {
    const loading *l = subject;
    const sf_tables *tables = &l->program->tables;
    if (l->engine->bytecode) {
        SF_TRY(SF_CUDA(cuMemcpyAsync, l->engine->bytecode, l->bytecode.data, l->bytecode.bytes,
                       stream));
    }
    int64_t copied = 0;
    for (int i = 0; i < tables->count; i++) {
        if (sf_table_is_long(&tables->table[i])) {
            SF_TRY(queue_copy(l, copied, tables->table[i].offset, stream));
            SF_TRY(queue_long_table(l, &tables->table[i], stream));
            copied = i + 1 < tables->count ? tables->table[i + 1].offset : tables->bytes;
        }
    }
    SF_TRY(queue_copy(l, copied, tables->bytes, stream));
    return queue_passes(l->engine, &(job){l->program, SF_SET_UP, &(sf_run){0}}, NULL,
                        &(sf_capture){.stream = stream});
}

static surefft_status make_tables(loading *l) {
    const sf_tables *tables = &l->program->tables;
    if (tables->bytes == 0 && !l->engine->bytecode) {
        return SUREFFT_OK;
    }
    l->values = malloc((size_t)tables->bytes + 1);
    if (!l->values) {
        return SF_OUT_OF_MEMORY(tables->bytes, "computing the plan's tables");
    }
    for (int i = 0; i < tables->count; i++) {
        sf_table *table = &tables->table[i];
        const sf_tables one = {.scalar_bytes = tables->scalar_bytes, .count = 1, .table = table};
        SF_TRY(sf_table_is_long(table) ? SUREFFT_OK : sf_tables_fill(&one, NULL, l->values));
    }
    return sf_cuda_run_now(queue_tables, l);
}

/* Whether launching is a large part of the time of a program's runs. */
static bool is_short(const sf_program *program) {
    for (int i = 0; i < SF_SET_UP; i++) {
        if (program->schedule[i].cost > most_graphed_bytes) {
            return false;
        }
    }
    return program->kernel_count > 0;
}

static surefft_status prepare(sf_cuda_engine *engine, const void *subject) {
    loading l = *(const loading *)subject;
    l.engine = engine;
    l.bytecode.scalar_bytes = l.program->tables.scalar_bytes;
    surefft_status status = sf_fallback_load(engine, l.device, l.program, &l.bytecode);
    status = status ? status : make_tables(&l);
    sf_bytecode_destroy(&l.bytecode);
    free(l.values);
    if (status == SUREFFT_OK && !l.device->no_extra_memory && is_short(l.program)) {
        engine->graphs = sf_graph_cache_create();
    }
    return status;
}

surefft_status sf_cuda_program_load(const sf_device *device, const sf_program *program,
                                    bool with_scratch, void **engine) {
    sf_kernel_spec *specs;
    SF_TRY(SF_NEW(specs, program->kernel_count + SF_COMMON_KERNELS));
    surefft_status status = SUREFFT_OK;
    for (int i = 0; i < program->kernel_count && status == SUREFFT_OK; i++) {
        status = sf_callbacks_spec(program, i, &specs[i]);
    }
    const sf_cuda_needs needs = {
        .device = device,
        .kernel_count = program->kernel_count + SF_COMMON_KERNELS,
        .kernels = specs,
        .table_bytes = (size_t)program->tables.bytes,
        .scratch_bytes = with_scratch ? sf_program_scratch_bytes(program) : 0,
        .prepare = prepare,
        .subject = &(loading){.device = device, .program = program},
    };
    status = status ? status : sf_cuda_engine_create(&needs, engine);
    for (int i = 0; i < program->kernel_count; i++) {
        sf_callbacks_spec_destroy(&specs[i]);
    }
    free(specs);
    return status;
}

surefft_status sf_cuda_program_run(void *engine, const sf_program *program, const sf_run *run) {
    if (((sf_cuda_engine *)engine)->fallback) {
        SF_TRY(sf_fallback_update(engine, (int)run->direction, run->stream));
    }
    const sf_cuda_work work = {
        .stream = run->stream,
        .region_count = SF_SIDES,
        .names = sf_side_names,
        .regions = run->side,
        .scratch = run->scratch,
        .scratch_bytes = sf_program_scratch_bytes(program),
        .queue = queue_passes,
        .subject = &(job){program, (int)run->direction, run},
    };
    return sf_cuda_engine_queue(engine, &work);
}
