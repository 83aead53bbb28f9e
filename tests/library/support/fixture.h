/* A plan with its buffers, and a packed copy of each side in doubles, for tests that choose their
 * own values. Arrays are indexed by surefft_side. */
#ifndef FIXTURE_H
#define FIXTURE_H

#include "check.h"
#include "geometry.h"

typedef struct {
    surefft_problem problem;
    surefft_plan *plan;
    bool owns_plan;
    int side_count;
    surefft_layout layout[VERIFY_SIDES];
    surefft_buffer buffer[VERIFY_SIDES]; /* in place, the last is the first */
    verify_scalar scalar[VERIFY_SIDES];
    size_t scalars[VERIFY_SIDES];
    double *values[VERIFY_SIDES]; /* zero at first */
} fixture;

/* A test cannot go on without its fixture, so these two end the program if they fail. */
fixture fixture_open(surefft_problem problem);
fixture fixture_share_plan(const fixture *owner);
void fixture_close(fixture *f);

/* Its buffers hold a pattern that any transform would change, and must still hold it at the end. */
fixture fixture_open_marked(const char *text);
void fixture_close_unwritten(fixture *f);

size_t fixture_packed_bytes(const fixture *f, surefft_side side);

/* Integers over 1024, which f16, f32 and f64 hold exactly. */
void fixture_fill_random(const fixture *f, surefft_side side, uint64_t seed);

/* Between one side's values and its buffer. */
void fixture_upload(const fixture *f, surefft_side side);
void fixture_download(const fixture *f, surefft_side side);

/* Runs the direction that reads one side, from its values to those of the side that it writes. */
verify_direction fixture_direction(const fixture *f, surefft_side from);
void fixture_run(const fixture *f, surefft_side from);

/* A copy of one side's values, or of the bytes of its buffer, to be freed. */
double *fixture_keep_values(const fixture *f, surefft_side side);
unsigned char *fixture_keep_bytes(const fixture *f, surefft_side side);
void fixture_set_bytes(const fixture *f, surefft_side side, int byte);

/* The contract's bound on the relative L2 error of one transform of so many points. */
double error_bound(surefft_precision precision, double points);

/* Expects one side's values to be `wanted`, within the bound for so many transforms in a row. */
void fixture_expect(const fixture *f, surefft_side side, const double *wanted, int transforms);

/* Zeroed memory; ends the program if there is none. */
void *must_allocate(size_t count, size_t bytes);

#endif
