/* What plans of pairs do in the same way on every device: their children and their workspace. */
#include "pairs/node.h"

#include "base/pages.h"
#include "base/status.h"

#include <stdlib.h>

surefft_status sf_pairs_plan_child(sf_pairs_node *node, sf_direction direction, int64_t lines) {
    const surefft_problem given = {
        .size = sizeof given,
        .kind = SUREFFT_REAL,
        .precision = node->pairs->given.precision,
        .norm = SUREFFT_NORM_NONE,
        .flags = SUREFFT_IN_PLACE |
                 (direction == SF_FORWARD ? SUREFFT_FORWARD_ONLY : SUREFFT_INVERSE_ONLY),
        .rank = 2,
        .axis_count = 1,
        .axes = {1},
        .shape = {lines, node->pairs->method.length},
        .signal_strides = {2 * node->pitch, 1},
        .spectrum_strides = {node->pitch, 1},
    };
    sf_problem problem;
    SF_TRY(sf_problem_create(&given, &problem));
    sf_node_destroy(node->child[direction]);
    node->child[direction] = NULL;
    node->child_lines[direction] = lines;
    return sf_node_create(&problem, &node->device, false, &node->child[direction]);
}

bool sf_pairs_fits(sf_pairs_node *node, int64_t own_table_bytes) {
    const sf_pairs *pairs = node->pairs;
    int64_t child_scratch = 0;
    node->table_bytes = (size_t)(own_table_bytes + pairs->table_bytes);
    for (int direction = 0; direction <= SF_INVERSE && node->child[direction]; direction++) {
        node->table_bytes += node->child[direction]->table_bytes;
        child_scratch = sf_max(child_scratch, (int64_t)node->child[direction]->scratch_bytes);
    }
    const int64_t windows = pairs->method.signals * pairs->method.windows;
    node->spectra_bytes = sf_round_up(windows * sf_pairs_line_bytes(node), SF_ALIGNMENT);
    node->scale_bytes = sf_round_up(windows * (int64_t)sizeof(sf_window_scale), SF_ALIGNMENT);
    node->product_bytes = sf_round_up(
        sf_max(node->product_lines, node->spare_lines) * sf_pairs_line_bytes(node), SF_ALIGNMENT);
    node->worker_bytes = node->product_bytes + sf_round_up(child_scratch, SF_ALIGNMENT);
    node->scratch_bytes = (size_t)(SF_ALIGNMENT + node->spectra_bytes + node->scale_bytes +
                                   node->workers * node->worker_bytes);
    const size_t needed = node->table_bytes + node->scratch_bytes;
    const size_t limit = pairs->given.workspace_limit;
    return limit == 0 || needed <= limit;
}

surefft_status sf_pairs_refuse_limit(const sf_pairs_node *node) {
    const sf_pairs *pairs = node->pairs;
    return SF_FAIL(SUREFFT_ERROR_WORKSPACE_LIMIT,
                   "the pairs of %lld signals of %lld windows need at least %zu bytes of "
                   "workspace, but workspace_limit is %zu; raise it, or accumulate fewer windows "
                   "at a time",
                   pairs->method.signals, pairs->method.windows,
                   node->table_bytes + node->scratch_bytes, pairs->given.workspace_limit);
}

/* The plan's own scratch is allocated first, and so refuses an absurd size at once. The caller's
 * would do so only after seconds of work on the tables, so its size is checked here. */
static surefft_status load(sf_pairs_node *node) {
    const bool with_scratch = !(node->pairs->given.flags & SUREFFT_CALLER_SCRATCH);
    const size_t memory = sf_host_memory_bytes() + node->device.memory_bytes;
    if (!with_scratch && node->scratch_bytes > memory) {
        return SF_FAIL(SUREFFT_ERROR_MEMORY,
                       "%zu bytes are needed for scratch, and all of this machine's memory is %zu; "
                       "check the shape and the length, or accumulate fewer windows at a time",
                       node->scratch_bytes, memory);
    }
    SF_TRY(node->kind->load(node, with_scratch));
    SF_TRY(sf_node_load(node->child[SF_FORWARD], false));
    return sf_node_load(node->child[SF_INVERSE], false);
}

surefft_status sf_pairs_node_create(const sf_pairs *pairs, const sf_device *devices, int count,
                                    sf_pairs_node **first) {
    const sf_pairs_kind *kind =
        devices->memory == SUREFFT_MEMORY_HOST ? &sf_pairs_on_cpu : &sf_pairs_on_gpu;
    sf_pairs_node **link = first;
    for (int i = 0; i < count; i++, link = &(*link)->next) {
        sf_pairs_node *node = *link = calloc(1, kind->bytes);
        if (!node) {
            return SF_OUT_OF_MEMORY(kind->bytes, "the plan");
        }
        *node = (sf_pairs_node){kind, pairs, devices[i], .table_bytes = (size_t)pairs->table_bytes};
        SF_TRY(pairs->pair_count > 0 ? kind->plan(node) : SUREFFT_OK);
        SF_TRY(pairs->given.flags & SUREFFT_DRY_RUN ? SUREFFT_OK : load(node));
    }
    return SUREFFT_OK;
}

void sf_pairs_node_destroy(sf_pairs_node *node) {
    for (sf_pairs_node *next; node; node = next) {
        next = node->next;
        node->kind->release(node);
        sf_node_destroy(node->child[SF_FORWARD]);
        sf_node_destroy(node->child[SF_INVERSE]);
        free(node);
    }
}

sf_pairs_job sf_pairs_job_of(const sf_pairs_run *run, const char *tables, char *scratch) {
    const sf_pairs_node *node = run->node;
    const sf_pairs *pairs = node->pairs;
    scratch = sf_aligned(scratch);
    sf_pairs_job job = {
        .method = pairs->method,
        .pitch = node->pitch,
        .first_other = pairs->given.signals,
        .mask = (const unsigned char *)run->array[SUREFFT_PAIRS_MASK].zero,
        .taper = pairs->given.taper_count > 0 ? (const double *)tables : NULL,
        .bin_weights =
            pairs->method.weights_bins ? (const double *)(tables + pairs->weight_offset) : NULL,
        .spectra = scratch,
        .scales = (sf_window_scale *)(scratch + node->spectra_bytes),
        .products = scratch + node->spectra_bytes + node->scale_bytes,
        .result = run->array[SUREFFT_PAIRS_RESULT].zero,
        .counts = (long long *)run->array[SUREFFT_PAIRS_COUNTS].zero,
        .accumulates = run->options.flags & SUREFFT_PAIRS_ACCUMULATE,
    };
    for (int array = 0; array < 2; array++) {
        const int64_t *stride = pairs->input[array].stride;
        job.input[array] = (sf_signals){run->array[array].zero, {stride[0], stride[1], stride[2]}};
    }
    return job;
}

surefft_status sf_pairs_transform(const sf_pairs_run *run, sf_direction direction, char *lines,
                                  char *products) {
    return sf_child_run(run->node->child[direction], direction, (char *[SF_SIDES]){lines, lines},
                        NULL, products + run->node->product_bytes, run->options.stream);
}

void sf_pairs_report(const sf_pairs_run *run, int64_t done) {
    if (run->options.progress) {
        run->options.progress(run->options.progress_context,
                              (double)done / (double)run->options.count);
    }
}
