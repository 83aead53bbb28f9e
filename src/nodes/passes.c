/* The node that runs a list of passes on one device. */
#include "base/arrays.h"
#include "nodes/parent.h"

#include <stdlib.h>

static surefft_status load(sf_node *node, bool with_scratch) {
    sf_passes *passes = (sf_passes *)node;
    return passes->local.device->backend->load(passes->local.device, &passes->program, with_scratch,
                                               &passes->engine);
}

static surefft_status run(sf_node *node, const sf_run *runs) {
    const sf_passes *passes = (const sf_passes *)node;
    return passes->local.device->backend->run(passes->engine, &passes->program, runs);
}

static void print(FILE *out, const sf_node *node) {
    const sf_passes *passes = (const sf_passes *)node;
    sf_tuning_print(out, &node->tuning);
    sf_program_print(out, &passes->program, &passes->local.device->target);
}

static void destroy(sf_node *node) {
    sf_passes *passes = (sf_passes *)node;
    if (passes->engine) {
        passes->local.device->backend->unload(passes->engine);
    }
    sf_program_destroy(&passes->program);
    free(passes);
}

const sf_node_kind sf_passes_kind = {load, run, print, destroy};

surefft_status sf_node_create(const sf_problem *problem, const sf_device *device, bool measures,
                              sf_node **node) {
    if (sf_problem_is_composite(problem)) {
        return sf_parent_create(problem, device, measures, node);
    }
    sf_passes *passes;
    SF_TRY(SF_NEW(passes, 1));
    *node = &passes->local.node;
    *passes =
        (sf_passes){.local = {.node.kind = &sf_passes_kind, .problem = *problem, .device = device}};
    SF_TRY(sf_tuned_program_create(problem, device, measures, &passes->program,
                                   &passes->local.node.tuning));
    passes->local.node.table_bytes = (size_t)passes->program.tables.bytes;
    passes->local.node.scratch_bytes = sf_program_scratch_bytes(&passes->program);
    return SUREFFT_OK;
}

surefft_status sf_node_load(sf_node *node, bool with_scratch) {
    return node ? node->kind->load(node, with_scratch) : SUREFFT_OK;
}

void sf_node_destroy(sf_node *node) {
    if (node) {
        node->kind->destroy(node);
    }
}

surefft_status sf_child_run(sf_node *child, sf_direction direction, char *const zero[SF_SIDES],
                            const sf_call_arguments *calls, char *scratch, void *stream) {
    const sf_problem *problem = &((const sf_local *)child)->problem;
    sf_run arguments = {.direction = direction, .stream = stream};
    SF_FOR_SIDES(side, problem) {
        if (sf_side_is_unchecked(problem, side)) {
            arguments.side[side].zero = zero[side];
        } else if (zero[side]) {
            const int64_t below = problem->extent[side].below * sf_side_scalar_bytes(problem, side);
            arguments.side[side] =
                (sf_region){zero[side], zero[side] - below, sf_side_bytes(problem, side)};
        }
    }
    for (int end = SF_LOAD; end <= SF_STORE && calls; end++) {
        arguments.call[end] = calls[end];
    }
    if (child->scratch_bytes > 0) {
        arguments.scratch = (sf_region){scratch, scratch, child->scratch_bytes};
    }
    return child->kind->run(child, &arguments);
}
