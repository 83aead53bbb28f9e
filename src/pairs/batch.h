/* An ordinary transform of real lines in place, unscaled, as one step of a larger run. */
#ifndef SF_BATCH_H
#define SF_BATCH_H

#include "pairs/problem.h"
#include "plan/backend.h"

/* It owns no scratch. One that is all zero does nothing, and needs none. */
typedef struct {
    sf_direction direction;
    int64_t lines;
    size_t bytes;
    sf_program program;
    const sf_backend *backend;
    void *engine;
} sf_batch;

/* Lines are `pitch` complex numbers apart. Destroy the batch even after a failure. */
surefft_status sf_batch_plan(const sf_pairs *pairs, const sf_target *target, sf_direction direction,
                             int64_t lines, int64_t pitch, sf_batch *batch);
surefft_status sf_batch_load(sf_batch *batch, const sf_backend *backend, const sf_target *target,
                             int ordinal);
void sf_batch_destroy(sf_batch *batch);

/* A multiple of SF_ALIGNMENT. */
int64_t sf_batch_scratch_bytes(const sf_batch *batch);

surefft_status sf_batch_run(const sf_batch *batch, char *data, char *scratch, void *stream);

#endif
