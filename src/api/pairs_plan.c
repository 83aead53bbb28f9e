/* The entry points that make, inspect and destroy plans of pairs, and serve their buffers. */
#include "api/pairs.h"
#include "base/arrays.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void print_plan(FILE *out, const void *subject) {
    static const char *const outputs[] = {"lags", "peak", "spectra", "coherence"};
    const surefft_pairs_plan *plan = subject;
    const sf_pairs_method *method = &plan->pairs.method;
    fprintf(out,
            "%s of %" PRId64 " pairs: %lld signals, %lld windows of %lld samples, length %lld\n",
            outputs[method->output], plan->pairs.pair_count, method->signals, method->windows,
            method->samples, method->length);
    fprintf(out, "device: %s%s\n", plan->devices.device->name,
            plan->devices.count > 1 ? " and others" : "");
    fprintf(out, "workspace: %zu bytes (%zu of tables, %zu of scratch)\n",
            plan->table_bytes + plan->scratch_bytes, plan->table_bytes, plan->scratch_bytes);
    plan->node->kind->print(out, plan->node);
}

static surefft_status build(const surefft_pairs_problem *given, surefft_pairs_plan *plan) {
    const bool dry = given->flags & SUREFFT_DRY_RUN;
    SF_TRY(sf_pairs_create(given, &plan->pairs));
    SF_TRY(sf_devices_find(given->device, given->threads, dry, &plan->devices));
    sf_devices_note_limit(&plan->devices, given->workspace_limit > 0);
    SF_TRY(dry ? SUREFFT_OK : sf_devices_open(&plan->devices));
    plan->holder = plan->devices.count > 1 ? &plan->cpu_holder : &plan->devices;
    if (plan->devices.count > 1 && !dry) {
        SF_TRY(sf_devices_find("cpu", 1, false, plan->holder));
        SF_TRY(sf_devices_open(plan->holder));
    }
    SF_TRY(
        sf_pairs_node_create(&plan->pairs, plan->devices.device, plan->devices.count, &plan->node));
    for (const sf_pairs_node *node = plan->node; node; node = node->next) {
        plan->table_bytes = (size_t)sf_max((int64_t)plan->table_bytes, (int64_t)node->table_bytes);
        plan->scratch_bytes =
            (size_t)sf_max((int64_t)plan->scratch_bytes, (int64_t)node->scratch_bytes);
    }
    return sf_text_create(print_plan, plan, &plan->text);
}

surefft_status surefft_pairs_create(const surefft_pairs_problem *problem,
                                    surefft_pairs_plan **plan) {
    SF_TRY(sf_require(plan, "plan"));
    *plan = NULL;
    surefft_pairs_problem given;
    SF_TRY(sf_struct_read(SF_STRUCT(surefft_pairs_problem), "problem", problem, &given));
    surefft_pairs_plan *made;
    SF_TRY(SF_NEW(made, 1));
    const surefft_status status = build(&given, made);
    if (status == SUREFFT_OK) {
        *plan = made;
    } else {
        surefft_pairs_destroy(made);
    }
    return status;
}

void surefft_pairs_destroy(surefft_pairs_plan *plan) {
    if (!plan) {
        return;
    }
    /* Cleaning up after a failure must not replace its message. */
    sf_outcome earlier;
    sf_outcome_keep(&earlier, SUREFFT_ERROR_DEVICE);
    sf_pairs_node_destroy(plan->node);
    sf_devices_release(&plan->devices);
    sf_devices_release(&plan->cpu_holder);
    sf_outcome_report(&earlier);
    free(plan->pairs.tables);
    free(plan->text);
    free(plan);
}

surefft_status surefft_pairs_get_info(const surefft_pairs_plan *plan, surefft_pairs_info *info) {
    SF_TRY(sf_require(plan, "plan"));
    SF_TRY(sf_struct_check(SF_STRUCT(surefft_pairs_info), "info", info));
    surefft_pairs_info ours = {
        .table_bytes = plan->table_bytes,
        .scratch_bytes = plan->scratch_bytes,
        .row_bytes = (size_t)plan->pairs.row_bytes,
        .row_length = plan->pairs.row_length,
        .pair_count = plan->pairs.pair_count,
        .max_lag = plan->pairs.method.max_lag,
        .length = plan->pairs.method.length,
    };
    const uint32_t flags = plan->pairs.given.flags;
    for (const sf_pairs_node *node = plan->node; node && !(flags & SUREFFT_DRY_RUN);
         node = node->next) {
        ours.held_bytes += node->table_bytes + node->pinned_bytes +
                           (flags & SUREFFT_CALLER_SCRATCH ? 0 : node->scratch_bytes);
    }
    memcpy(ours.device, plan->devices.device->name, sizeof ours.device);
    sf_struct_write(SF_STRUCT(surefft_pairs_info), info, &ours);
    return SUREFFT_OK;
}

const char *surefft_pairs_text(const surefft_pairs_plan *plan) {
    return plan ? plan->text : "";
}

surefft_status surefft_pairs_allocate(const surefft_pairs_plan *plan, surefft_pairs_array array,
                                      surefft_buffer *buffer) {
    SF_TRY(sf_require(plan, "plan"));
    if ((unsigned)array >= SF_PAIR_ARRAYS) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT, "array is %d; use a surefft_pairs_array constant",
                       (int)array);
    }
    const sf_extent extent = sf_pairs_extent(&plan->pairs, array, plan->pairs.pair_count);
    SF_TRY(sf_devices_allocate(plan->holder, NULL, (size_t)sf_sum(extent.below, extent.above),
                               buffer));
    buffer->offset = (size_t)extent.below;
    return SUREFFT_OK;
}

surefft_status surefft_pairs_allocate_bytes(const surefft_pairs_plan *plan, size_t bytes,
                                            surefft_buffer *buffer) {
    SF_TRY(sf_require(plan, "plan"));
    return sf_devices_allocate(plan->holder, NULL, bytes, buffer);
}

surefft_status surefft_pairs_copy_bytes(const surefft_pairs_plan *plan, const surefft_buffer *to,
                                        const surefft_buffer *from) {
    SF_TRY(sf_require(plan, "plan"));
    return sf_devices_copy_bytes(plan->holder, to, from);
}

surefft_status surefft_pairs_wait(const surefft_pairs_plan *plan) {
    SF_TRY(sf_require(plan, "plan"));
    return sf_devices_wait(plan->holder);
}
