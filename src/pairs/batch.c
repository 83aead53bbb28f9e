/* Describes and runs a batch. */
#include "pairs/batch.h"

#include "base/status.h"

surefft_status sf_batch_create(const sf_pairs *pairs, const sf_device *device,
                               sf_direction direction, int64_t lines, int64_t pitch,
                               sf_node **batch) {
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
    return sf_node_create(&problem, device, false, batch);
}

surefft_status sf_batch_run(sf_node *batch, char *data, char *scratch, void *stream) {
    const bool forward = ((const sf_passes *)batch)->problem.runs[SF_FORWARD];
    return sf_child_run(batch, forward ? SF_FORWARD : SF_INVERSE, (char *[SF_SIDES]){data, data},
                        scratch, stream);
}
