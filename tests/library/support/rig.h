/* A plan with its buffers, and a packed copy of each side in doubles, for tests that choose their
 * own values. Arrays of two are indexed by surefft_side. */
#ifndef RIG_H
#define RIG_H

#include "check.h"

typedef struct {
    surefft_problem problem;
    surefft_plan *plan;
    bool owns_plan;
    surefft_layout layout[2];
    surefft_buffer buffer[2]; /* the same twice, in place */
    size_t scalars[2];
    double *values[2]; /* zero at first */
} rig;

/* A test cannot go on without its rig, so these two end the program if they fail. */
rig rig_open(surefft_problem problem);
rig rig_share_plan(const rig *owner);
void rig_close(rig *r);

size_t rig_scalar_bytes(const rig *r);

/* Integers over 1024, which both precisions hold exactly. */
void rig_fill_random(const rig *r, surefft_side side, uint64_t seed);

/* Between one side's values and its buffer. */
void rig_upload(const rig *r, surefft_side side);
void rig_download(const rig *r, surefft_side side);

/* Transforms the values of one side into those of the other. */
void rig_run(const rig *r, surefft_side from);

/* A copy of one side's values, or of the bytes of its buffer, to be freed. */
double *rig_keep_values(const rig *r, surefft_side side);
unsigned char *rig_keep_bytes(const rig *r, surefft_side side);
void rig_set_bytes(const rig *r, surefft_side side, int byte);

/* The contract's bound on the relative L2 error of one transform of so many points. */
double error_bound(surefft_precision precision, double points);

/* Expects one side's values to be `wanted`, within the bound for so many transforms in a row. */
void rig_expect(const rig *r, surefft_side side, const double *wanted, int transforms);

/* Zeroed memory; ends the program if there is none. */
void *must_allocate(size_t count, size_t bytes);

#endif
