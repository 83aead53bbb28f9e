/* Gives an engine a program's kernels and tables, and queues the program's passes. */
#include "base/arrays.h"
#include "device/cuda/engine.h"
#include "device/gpu/plan.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const sf_cuda_engine *engine;
    const sf_program *program;
    cu_stream stream;
    int launches;
    bool early;
} queue;

/* Only our own kernels are overtaken, and not in a graph, whose edges some programs walk. */
static surefft_status next_start(queue *to, sf_start *start) {
    if (to->launches++ == 1 && to->engine->architecture >= 90) {
        sf_capture capture;
        SF_TRY(sf_capture_find(to->stream, &capture));
        to->early = !capture.active;
    }
    *start = (sf_start){to->stream, to->early};
    return SUREFFT_OK;
}

static surefft_status launch_pass(void *context, const sf_pass *pass, sf_arguments *arguments) {
    queue *to = context;
    sf_start start;
    SF_TRY(next_start(to, &start));
    return sf_kernel_launch_pass(to->engine->kernels[pass->kernel], &pass->recipe.tile, arguments,
                                 start);
}

/* Some programs update a graph by copying the parameters of its kernels alone, which would leave a
 * memset aimed at other counters. So in a graph the chain's own kernel clears them. */
static surefft_status clear_counters(const sf_kernel *kernel, const sf_chain_run *arguments,
                                     int links, cu_stream stream) {
    sf_capture capture;
    SF_TRY(sf_capture_find(stream, &capture));
    if (capture.active) {
        sf_chain_run no_groups = *arguments;
        no_groups.chain.groups = 0;
        return sf_kernel_launch(kernel, 1, &no_groups, (sf_start){.stream = stream});
    }
    const size_t counters = SF_FIRST_COUNTER + arguments->chain.slots * (size_t)links;
    return SF_CUDA(cuMemsetD32Async, arguments->chain.counters, 0, counters, stream);
}

static surefft_status launch_chain(void *context, const sf_step *step, sf_chain_run *arguments) {
    queue *to = context;
    const sf_chain_arguments *chain = &arguments->chain;
    const sf_kernel *kernel = to->engine->kernels[step[1].pass.kernel];
    /* The kernel's passes end after their first loop: see SF_KEPT_LOOPS. */
    const size_t kept = offsetof(sf_arguments, loop[1]);
    for (int i = 1; i < step->chain.count; i++) {
        memmove((char *)arguments->pass + (size_t)i * kept, &arguments->pass[i], kept);
    }
    sf_start start;
    SF_TRY(next_start(to, &start));
    if (step->chain.medium == SF_SHARED) {
        return sf_kernel_launch(kernel, chain->groups, arguments, start);
    }
    SF_TRY(clear_counters(kernel, arguments, step->chain.count, to->stream));
    return sf_kernel_launch(kernel, sf_tickets_count(chain, step->chain.count), arguments,
                            (sf_start){.stream = to->stream});
}

typedef struct {
    const sf_program *program;
    int schedule;
    const sf_region *sides;
} job;

static surefft_status queue_passes(const sf_cuda_engine *engine, const void *subject, char *scratch,
                                   cu_stream stream) {
    const job *j = subject;
    queue to = {.engine = engine, .program = j->program, .stream = stream};
    const sf_addresses addresses =
        sf_program_addresses(j->program, j->schedule, j->sides, scratch, engine->tables);
    return sf_program_run(j->program, j->schedule, &addresses,
                          &(sf_runner){launch_pass, launch_chain}, &to);
}

static surefft_status fill_tables(const void *subject, char *tables) {
    const job *j = subject;
    return sf_tables_fill(&j->program->tables, NULL, tables);
}

surefft_status sf_cuda_program_load(const sf_device *device, const sf_program *program,
                                    bool with_scratch, void **engine) {
    sf_kernel_spec *specs;
    SF_TRY(SF_NEW(specs, program->kernel_count));
    for (int i = 0; i < program->kernel_count; i++) {
        specs[i] = sf_source_spec(&program->design[i]);
    }
    const sf_cuda_needs needs = {
        .device = device,
        .kernel_count = program->kernel_count,
        .kernels = specs,
        .table_bytes = (size_t)program->tables.bytes,
        .scratch_bytes = with_scratch ? sf_program_scratch_bytes(program) : 0,
        .fill = fill_tables,
        .set_up = queue_passes,
        .subject = &(job){.program = program, .schedule = SF_SET_UP},
    };
    const surefft_status status = sf_cuda_engine_create(&needs, engine);
    free(specs);
    return status;
}

surefft_status sf_cuda_program_run(void *engine, const sf_program *program, const sf_run *run) {
    const sf_cuda_work work = {
        .stream = run->stream,
        .region_count = SF_SIDES,
        .names = sf_side_names,
        .regions = run->side,
        .scratch = run->scratch,
        .scratch_bytes = sf_program_scratch_bytes(program),
        .queue = queue_passes,
        .subject = &(job){program, (int)run->direction, run->side},
    };
    return sf_cuda_engine_queue(engine, &work);
}
