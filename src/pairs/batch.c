/* Plans and runs a batch on either back end. */
#include "pairs/batch.h"

#include "base/integers.h"
#include "base/status.h"

surefft_status sf_batch_plan(const sf_pairs *pairs, const sf_target *target, sf_direction direction,
                             int64_t lines, int64_t pitch, sf_batch *batch) {
    *batch = (sf_batch){.direction = direction,
                        .lines = lines,
                        .bytes = (size_t)(lines * pitch * 2 * pairs->scalar_bytes)};
    const surefft_problem given = {
        .size = sizeof given,
        .kind = SUREFFT_REAL,
        .precision = pairs->given.precision,
        .norm = SUREFFT_NORM_NONE,
        .flags = SUREFFT_IN_PLACE |
                 (direction == SF_FORWARD ? SUREFFT_FORWARD_ONLY : SUREFFT_INVERSE_ONLY),
        .rank = 2,
        .axis_count = 1,
        .axes = {1},
        .shape = {lines, pairs->method.length},
        .signal_strides = {2 * pitch, 1},
        .spectrum_strides = {pitch, 1},
    };
    sf_problem problem;
    SF_TRY(sf_problem_create(&given, &problem));
    return sf_program_create(&problem, target, &batch->program);
}

surefft_status sf_batch_load(sf_batch *batch, const sf_backend *backend, const sf_target *target,
                             int ordinal) {
    batch->backend = backend;
    return batch->lines > 0
               ? backend->create(&batch->program, target, ordinal, false, &batch->engine)
               : SUREFFT_OK;
}

void sf_batch_destroy(sf_batch *batch) {
    if (batch->engine) {
        batch->backend->destroy(batch->engine);
    }
    sf_program_destroy(&batch->program);
    *batch = (sf_batch){0};
}

int64_t sf_batch_scratch_bytes(const sf_batch *batch) {
    return sf_round_up((int64_t)sf_program_scratch_bytes(&batch->program), SF_ALIGNMENT);
}

surefft_status sf_batch_run(const sf_batch *batch, char *data, char *scratch, void *stream) {
    const sf_region lines = {data, data, batch->bytes};
    const sf_run run = {
        .direction = batch->direction,
        .side = {lines, lines},
        .scratch = {scratch, scratch, sf_program_scratch_bytes(&batch->program)},
        .stream = stream,
    };
    return batch->backend->run(batch->engine, &batch->program, &run);
}
