/* Holds a parent's children and memory, on the CPU or on a GPU. */
#include "nodes/parent.h"

#include "base/arrays.h"
#include "device/cuda/engine.h"

#include <string.h>

enum {
    /* Scratch of this size stays in the cache between the steps that write it and read it. */
    GPU_BUDGET = 16 << 20,
    CPU_BUDGET = 2 << 20,    /* for any number of threads, which must not change the bits */
    THREAD_OUTPUTS = 1 << 14 /* computing this many takes about as long as waking a thread */
};

surefft_status sf_parent_run_child(const sf_parent_run *run, sf_node *child, sf_direction direction,
                                   char *const zero[SF_SIDES]) {
    char *scratch = run->scratch ? run->scratch + run->parent->own_scratch_bytes : NULL;
    return sf_child_run(child, direction, zero, run->run->call, scratch, run->run->stream);
}

surefft_status sf_parent_run_kernel(const sf_parent_run *run, int64_t members, int64_t count,
                                    void *job) {
    const sf_parent *parent = run->parent;
    const int64_t blocks = members * sf_divide_up(count, SF_BLOCK_OUTPUTS);
    if (sf_parent_is_on_gpu(parent)) {
        const sf_cuda_engine *engine = parent->engine;
        return sf_kernel_launch(engine->kernels[0], blocks, job,
                                (sf_start){.stream = run->run->stream});
    }
    const int64_t threads =
        sf_min(parent->local.device->target.threads, 1 + members * count / THREAD_OUTPUTS);
    sf_parallel_for(blocks, (int)threads, parent->kind->take_block, job);
    return SUREFFT_OK;
}

sf_chunk sf_chunk_choose(const sf_problem *problem, int64_t most) {
    sf_chunk chunk = {sf_problem_members(problem), 1};
    for (int axis = problem->rank - 1; axis >= 0; axis--) {
        if (!sf_has_axis(problem->transformed, axis)) {
            chunk.box.length[axis] = problem->in_place
                                         ? problem->length[axis]
                                         : sf_even_piece(problem->length[axis], most / chunk.count);
            chunk.count *= chunk.box.length[axis];
        }
    }
    return chunk;
}

sf_members sf_chunk_members(const sf_problem *problem, const sf_chunk *chunk, surefft_side side) {
    sf_members members = {0};
    for (int axis = problem->rank - 1, count = 0; axis >= 0; axis--) {
        if (!sf_has_axis(problem->transformed, axis)) {
            members.length[count] = chunk->box.length[axis];
            members.stride[count++] = problem->side[side].stride[axis];
        }
    }
    return members;
}

static surefft_status take_chunks_from(int axis, sf_parent_run run, const sf_chunk *chunk,
                                       sf_parent_work *work) {
    const sf_problem *problem = &run.parent->local.problem;
    if (axis == problem->rank) {
        return work(&run);
    }
    const sf_run *whole = run.run;
    const int64_t length = chunk->box.length[axis];
    for (int64_t next = 0; next < problem->length[axis]; next += length) {
        const int64_t last = problem->length[axis] - length;
        const int64_t first = run.parent->kind->shortens_last_chunk ? next : sf_min(next, last);
        sf_run part = *whole;
        for (surefft_side side = SUREFFT_SIGNAL; side <= SUREFFT_SPECTRUM; side++) {
            part.side[side].zero += first * sf_side_step(problem, side, axis);
        }
        for (int end = SF_LOAD; end <= SF_STORE; end++) {
            part.call[end].origin += first * problem->callback[end].index_stride[axis];
        }
        run.is_shorter |= first > last;
        run.run = &part;
        SF_TRY(take_chunks_from(axis + 1, run, chunk, work));
    }
    return SUREFFT_OK;
}

surefft_status sf_parent_take_chunks(const sf_parent_run *run, const sf_chunk *chunk,
                                     sf_parent_work *work) {
    return take_chunks_from(0, *run, chunk, work);
}

surefft_status sf_parent_find_window(const sf_parent *parent, int64_t samples, double **weights) {
    const sf_problem *problem = &parent->local.problem;
    const int axis = problem->time_axis;
    sf_table table = sf_window_table(problem->window[axis], samples, problem->window_values[axis]);
    SF_TRY(SF_NEW(*weights, 2 * table.count));
    const sf_tables one = {.scalar_bytes = sizeof(double), .count = 1, .table = &table};
    return sf_tables_fill(&one, NULL, (char *)*weights);
}

/* Some work, and the run that it belongs to. */
typedef struct {
    const sf_parent *parent;
    sf_parent_work *work;
    const sf_run *run;
} job;

static surefft_status queue_job(const sf_cuda_engine *engine, const void *subject, char *scratch,
                                const sf_capture *capture) {
    (void)capture; /* its stream is the run's */
    const job *own = subject;
    return own->work(
        &(sf_parent_run){own->parent, own->run, engine->tables, sf_aligned(scratch), false});
}

static surefft_status submit(const job *own) {
    sf_parent *parent = (sf_parent *)own->parent;
    const sf_run *run = own->run;
    if (sf_parent_is_on_gpu(parent)) {
        const sf_cuda_work work = {.stream = run->stream,
                                   .region_count = SF_SIDES,
                                   .names = sf_side_names,
                                   .regions = run->side,
                                   .scratch = run->scratch,
                                   .scratch_bytes = parent->local.node.scratch_bytes,
                                   .queue = queue_job,
                                   .subject = own};
        return sf_cuda_engine_queue(parent->engine, &work);
    }
    char *scratch = run->scratch.begin;
    SF_TRY(scratch ? SUREFFT_OK : sf_cpu_scratch_take(&parent->scratch, &scratch));
    const surefft_status status =
        own->work(&(sf_parent_run){parent, run, parent->tables, sf_aligned(scratch), false});
    if (!run->scratch.begin) {
        sf_cpu_scratch_return(&parent->scratch, scratch);
    }
    return status;
}

static surefft_status run_parent(sf_node *node, const sf_run *runs) {
    const sf_parent *parent = (const sf_parent *)node;
    return submit(&(job){parent, parent->kind->queue, runs});
}

static surefft_status submit_on(const void *subject, void *stream) {
    job own = *(const job *)subject;
    sf_run run = *own.run;
    run.stream = stream;
    own.run = &run;
    return submit(&own);
}

/* The plan may have no scratch of its own, so this run brings some. */
static surefft_status complete_tables(const sf_parent *parent) {
    const sf_device *device = parent->local.device;
    const size_t bytes = parent->local.node.scratch_bytes;
    char *scratch = NULL;
    SF_TRY(bytes > 0 ? SF_DEVICE(allocate, device, bytes, "the plan's tables", &scratch)
                     : SUREFFT_OK);
    const job own = {parent, parent->kind->complete,
                     &(sf_run){.scratch = {scratch, scratch, bytes}}};
    sf_outcome outcome;
    sf_outcome_keep(&outcome, device->backend->run_now
                                  ? device->backend->run_now(device, submit_on, &own)
                                  : submit(&own));
    if (scratch) {
        device->backend->release(scratch);
    }
    return sf_outcome_report(&outcome);
}

static surefft_status fill(const void *subject, char *tables) {
    const sf_parent *parent = subject;
    return parent->kind->fill ? parent->kind->fill(parent, tables) : SUREFFT_OK;
}

static void print_source(FILE *out, const void *name) {
    fprintf(out, "#include \"nodes/kernels/%s.cuh\"\n", (const char *)name + strlen("surefft_"));
}

sf_kernel_spec sf_parent_kernel_spec(const sf_parent_kind *kind) {
    return (sf_kernel_spec){.name = kind->kernel,
                            .print = print_source,
                            .subject = kind->kernel,
                            .subject_bytes = strlen(kind->kernel) + 1,
                            .threads = SF_ELEMENT_THREADS,
                            .carve_out = -1,
                            .contracts = true};
}

static surefft_status load(sf_node *node, bool with_scratch) {
    sf_parent *parent = (sf_parent *)node;
    const sf_device *device = parent->local.device;
    const size_t table_bytes = (size_t)parent->own_table_bytes;
    if (parent->child_count == 0) {
        return SUREFFT_OK;
    }
    if (sf_parent_is_on_gpu(parent)) {
        const bool has_kernel = parent->kind->kernel;
        const sf_kernel_spec kernel =
            has_kernel ? sf_parent_kernel_spec(parent->kind) : (sf_kernel_spec){0};
        const sf_cuda_needs needs = {.device = device,
                                     .kernel_count = has_kernel,
                                     .kernels = &kernel,
                                     .table_bytes = table_bytes,
                                     .scratch_bytes = with_scratch ? node->scratch_bytes : 0,
                                     .fill = fill,
                                     .subject = parent};
        SF_TRY(sf_cuda_engine_create(&needs, &parent->engine));
    } else {
        SF_TRY(sf_cpu_scratch_create(&parent->scratch, node->scratch_bytes, with_scratch));
        SF_TRY(SF_DEVICE(allocate, device, table_bytes, "the plan's tables", &parent->tables));
        SF_TRY(fill(parent, parent->tables));
        sf_pool_prepare(device->target.threads);
    }
    for (int i = 0; i < parent->child_count; i++) {
        SF_TRY(sf_node_load(parent->child[i], false));
    }
    return parent->kind->complete ? complete_tables(parent) : SUREFFT_OK;
}

static void print(FILE *out, const sf_node *node) {
    const sf_parent *parent = (const sf_parent *)node;
    fprintf(out, "%s\nworkspace: %zu bytes (%zu of tables, %zu of scratch)\n", parent->kind->title,
            node->table_bytes + node->scratch_bytes, node->table_bytes, node->scratch_bytes);
    for (int i = 0; i < parent->child_count; i++) {
        fprintf(out, "child for %s:\n", parent->role[i]);
        parent->child[i]->kind->print(out, parent->child[i]);
    }
}

static void drop_children(sf_parent *parent) {
    while (parent->child_count > 0) {
        sf_node_destroy(parent->child[--parent->child_count]);
        parent->child[parent->child_count] = NULL;
    }
}

static void destroy(sf_node *node) {
    sf_parent *parent = (sf_parent *)node;
    if (parent->engine) {
        sf_cuda_engine_destroy(parent->engine);
    }
    drop_children(parent);
    free(parent->tables);
    free(parent->scratch.memory);
    free(parent);
}

/* Returns the whole workspace. */
static size_t add_up(sf_parent *parent) {
    sf_node *node = &parent->local.node;
    int64_t scratch = 0;
    node->table_bytes = (size_t)parent->own_table_bytes;
    for (int i = 0; i < parent->child_count; i++) {
        node->table_bytes += parent->child[i]->table_bytes;
        scratch = sf_max(scratch, (int64_t)parent->child[i]->scratch_bytes);
    }
    scratch += parent->own_scratch_bytes;
    node->scratch_bytes = (size_t)(scratch > 0 ? scratch + SF_ALIGNMENT : 0);
    return node->table_bytes + node->scratch_bytes;
}

static const sf_parent_kind *kind_of(const sf_problem *problem) {
    const bool stages = sf_side_needs_staging(problem, SUREFFT_SIGNAL) ||
                        sf_side_needs_staging(problem, SUREFFT_SPECTRUM);
    return stages ? &sf_staged_kind : problem->frame ? &sf_frames_kind : &sf_chirp_kind;
}

/* Halves the budget until the workspace is within its limit. */
static surefft_status create(const sf_problem *problem, const sf_device *device, bool measures,
                             int64_t budget, sf_node **node) {
    const sf_parent_kind *kind = kind_of(problem);
    static const sf_node_kind node_kind = {load, run_parent, print, destroy};
    SF_TRY(sf_new((void *)node, kind->bytes));
    sf_parent *parent = (sf_parent *)*node;
    parent->local = (sf_local){.node.kind = &node_kind, .problem = *problem, .device = device};
    parent->kind = kind;
    parent->measures = measures;
    const size_t limit = problem->workspace_limit;
    for (; !problem->empty; budget /= 2) {
        parent->budget = budget;
        SF_TRY(kind->plan(parent));
        const size_t needed = add_up(parent);
        if (limit == 0 || needed <= limit) {
            break;
        }
        if (budget == 0) {
            return sf_problem_refuse_workspace(problem, needed);
        }
        drop_children(parent);
    }
    return SUREFFT_OK;
}

surefft_status sf_parent_create(const sf_problem *problem, const sf_device *device, bool measures,
                                sf_node **node) {
    const int64_t budget = device->memory == SUREFFT_MEMORY_HOST ? CPU_BUDGET : GPU_BUDGET;
    return create(problem, device, measures, budget, node);
}

surefft_status sf_parent_add_child(sf_parent *parent, sf_problem problem, const char *role,
                                   sf_node **child) {
    const sf_device *device = parent->local.device;
    const int index = parent->child_count++;
    sf_node **node = &parent->child[index];
    problem.workspace_limit = parent->local.problem.workspace_limit;
    sf_problem_lay_out(&problem);
    parent->role[index] = role;
    const surefft_status status =
        sf_problem_is_composite(&problem)
            ? create(&problem, device, parent->measures, parent->budget, node)
            : sf_node_create(&problem, device, parent->measures, node);
    *child = *node;
    return status;
}
