/* The plan's copies of its callbacks, and the data that a run gives them. */
#include "api/plan.h"
#include "api/structs.h"
#include "base/arrays.h"

#include <stdlib.h>

enum {
    MOST_CODE_BYTES = 8 << 20,
    MOST_NAME_BYTES = 256
};

/* The name is put into a kernel's source, so it must be nothing more than a name. */
static bool is_identifier(const char *name) {
    const size_t length =
        strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789");
    return length > 0 && length < MOST_NAME_BYTES && !name[length] && !strchr("0123456789", *name);
}

static char *append(char **end, const void *data, size_t bytes) {
    char *copy = bytes > 0 ? memcpy(*end, data, bytes) : NULL;
    *end += bytes;
    return copy;
}

/* The copy is one allocation, with its texts after it. */
static surefft_status keep(const surefft_callback **given, const char *role,
                           surefft_callback **kept) {
    surefft_callback code;
    SF_TRY(sf_struct_read(SF_STRUCT(surefft_callback), role, *given, &code));
    code.name = code.name ? code.name : role;
    const size_t source_bytes = code.source ? strlen(code.source) + 1 : 0;
    if (!is_identifier(code.name)) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "the %s callback's name is \"%.100s\"; give the plain name of a function",
                       role, code.name);
    }
    if (!code.lto_ir != !code.lto_ir_bytes || code.lto_ir_bytes > MOST_CODE_BYTES ||
        source_bytes > MOST_CODE_BYTES) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "the %s callback has %zu bytes of source, and %zu of LTO-IR at %p; give "
                       "lto_ir together with lto_ir_bytes, and at most %d bytes of either kind",
                       role, source_bytes, code.lto_ir_bytes, code.lto_ir, MOST_CODE_BYTES);
    }
    const size_t name_bytes = strlen(code.name) + 1;
    SF_TRY(sf_new((void *)kept, sizeof code + code.lto_ir_bytes + source_bytes + name_bytes));
    char *end = (char *)(*kept + 1);
    code.lto_ir = append(&end, code.lto_ir, code.lto_ir_bytes);
    code.source = append(&end, code.source, source_bytes);
    code.name = append(&end, code.name, name_bytes);
    **kept = code;
    *given = *kept;
    return SUREFFT_OK;
}

surefft_status sf_plan_keep_callbacks(surefft_problem *given, surefft_plan *plan) {
    SF_TRY(given->load ? keep(&given->load, "load", &plan->callback[SF_LOAD]) : SUREFFT_OK);
    return given->store ? keep(&given->store, "store", &plan->callback[SF_STORE]) : SUREFFT_OK;
}

surefft_status sf_plan_check_callbacks(const surefft_plan *plan, bool in_pieces) {
    const bool on_gpus = sf_devices_are_gpus(&plan->devices);
    for (int end = SF_LOAD; end <= SF_STORE; end++) {
        const surefft_callback *code = plan->callback[end];
        if (code && !(on_gpus ? code->source || code->lto_ir : code->function != NULL)) {
            return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                           "the plan is for %s, so the %s callback needs %s",
                           plan->devices.device->name, sf_callback_names[end],
                           on_gpus ? "source or lto_ir" : "a function");
        }
        if (code && code->flags & SUREFFT_CUFFT_SIGNATURE && (in_pieces || !on_gpus)) {
            return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                           "with SUREFFT_CUFFT_SIGNATURE the %s callback may touch any part of its "
                           "array, so it needs whole members in a GPU's memory; use the usual "
                           "signature for the CPU, host arrays and split transforms",
                           sf_callback_names[end]);
        }
    }
    return SUREFFT_OK;
}

/* All parts get the same data, unless it has parts too. */
static surefft_status find_data(const surefft_plan *plan, int part, const char *name,
                                const surefft_buffer *given, void **data) {
    surefft_buffer buffer;
    SF_TRY(sf_buffer_read(name, given, &buffer));
    SF_TRY(buffer.memory == SUREFFT_MEMORY_PARTS
               ? sf_part_read(plan, part, name, given, &buffer)
               : sf_devices_read_buffer(&plan->devices, name, given, &buffer));
    *data = (char *)buffer.data + buffer.offset;
    return sf_part_check_reach(&plan->devices, part, name,
                               (sf_region){*data, buffer.data, buffer.bytes});
}

surefft_status sf_plan_find_calls(const surefft_plan *plan, const surefft_run_options *options,
                                  sf_run *runs) {
    static const char *const names[] = {"load_data", "store_data"};
    const surefft_buffer *const given[] = {options->load_data, options->store_data};
    for (int end = SF_LOAD; end <= SF_STORE; end++) {
        const sf_callback *callback = &plan->problem.callback[end];
        if (given[end] && !callback->code) {
            return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                           "options has %s, but the plan has no %s callback; set problem.%s",
                           names[end], sf_callback_names[end], sf_callback_names[end]);
        }
        for (int part = 0; part < plan->devices.count && given[end]; part++) {
            SF_TRY(find_data(plan, part, names[end], given[end], &runs[part].call[end].data));
        }
    }
    return SUREFFT_OK;
}
