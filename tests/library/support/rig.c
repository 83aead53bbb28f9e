/* A plan with its buffers, and a packed copy of each side in doubles. */
#include "rig.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *must_allocate(size_t count, size_t bytes) {
    void *memory = calloc(count > 0 ? count : 1, bytes);
    if (!memory) {
        printf("the test cannot allocate %zu times %zu bytes\n", count, bytes);
        exit(EXIT_FAILURE);
    }
    return memory;
}

static void require(const rig *r, surefft_status status) {
    if (status != SUREFFT_OK) {
        printf("cannot set up %s: %s\n", token_of(&r->problem).text, surefft_last_error());
        exit(EXIT_FAILURE);
    }
}

size_t rig_scalar_bytes(const rig *r) {
    return r->problem.precision == SUREFFT_F32 ? sizeof(float) : sizeof(double);
}

static void add_buffers(rig *r) {
    for (surefft_side side = SUREFFT_SIGNAL; side <= SUREFFT_SPECTRUM; side++) {
        r->layout[side] = (surefft_layout)SUREFFT_INIT(surefft_layout);
        r->buffer[side] = (surefft_buffer)SUREFFT_INIT(surefft_buffer);
        require(r, surefft_plan_get_layout(r->plan, side, &r->layout[side]));
        if (side == SUREFFT_SPECTRUM && r->problem.flags & SUREFFT_IN_PLACE) {
            r->buffer[side] = r->buffer[SUREFFT_SIGNAL];
        } else {
            require(r, surefft_allocate(r->plan, side, &r->buffer[side]));
        }
        r->scalars[side] = (size_t)r->layout[side].element_bytes / rig_scalar_bytes(r);
        for (int axis = 0; axis < r->layout[side].rank; axis++) {
            r->scalars[side] *= (size_t)r->layout[side].shape[axis];
        }
        r->values[side] = must_allocate(r->scalars[side], sizeof(double));
    }
}

rig rig_open(surefft_problem problem) {
    rig r = {.problem = problem, .owns_plan = true};
    require(&r, surefft_plan_create(&problem, &r.plan));
    add_buffers(&r);
    return r;
}

rig rig_share_plan(const rig *owner) {
    rig r = {.problem = owner->problem, .plan = owner->plan};
    add_buffers(&r);
    return r;
}

void rig_close(rig *r) {
    if (r->owns_plan) {
        surefft_plan_destroy(r->plan);
    }
    surefft_free(&r->buffer[SUREFFT_SIGNAL]);
    if (!(r->problem.flags & SUREFFT_IN_PLACE)) {
        surefft_free(&r->buffer[SUREFFT_SPECTRUM]);
    }
    free(r->values[SUREFFT_SIGNAL]);
    free(r->values[SUREFFT_SPECTRUM]);
}

void rig_fill_random(const rig *r, surefft_side side, uint64_t seed) {
    for (size_t i = 0; i < r->scalars[side]; i++) {
        r->values[side][i] = (double)random_between(&seed, -1024, 1024) / 1024;
    }
}

void rig_upload(const rig *r, surefft_side side) {
    const bool single = r->problem.precision == SUREFFT_F32;
    const size_t count = r->scalars[side];
    float *floats = must_allocate(single ? count : 0, sizeof *floats);
    for (size_t i = 0; single && i < count; i++) {
        floats[i] = (float)r->values[side][i];
    }
    const void *packed = single ? (void *)floats : (void *)r->values[side];
    EXPECT_OK(
        surefft_copy_in(r->plan, side, &r->buffer[side], packed, count * rig_scalar_bytes(r)));
    free(floats);
}

void rig_download(const rig *r, surefft_side side) {
    const bool single = r->problem.precision == SUREFFT_F32;
    const size_t count = r->scalars[side];
    float *floats = must_allocate(single ? count : 0, sizeof *floats);
    void *packed = single ? (void *)floats : (void *)r->values[side];
    memset(packed, 0xff, count * rig_scalar_bytes(r));
    EXPECT_OK(
        surefft_copy_out(r->plan, side, &r->buffer[side], packed, count * rig_scalar_bytes(r)));
    for (size_t i = 0; single && i < count; i++) {
        r->values[side][i] = floats[i];
    }
    free(floats);
}

void rig_run(const rig *r, surefft_side from) {
    const surefft_side to = from == SUREFFT_SIGNAL ? SUREFFT_SPECTRUM : SUREFFT_SIGNAL;
    rig_set_bytes(r, to, 0xff);
    rig_upload(r, from);
    EXPECT_OK((from == SUREFFT_SIGNAL ? surefft_forward : surefft_inverse)(
        r->plan, &r->buffer[from], &r->buffer[to], NULL));
    rig_download(r, to);
}

double *rig_keep_values(const rig *r, surefft_side side) {
    return memcpy(must_allocate(r->scalars[side], sizeof(double)), r->values[side],
                  r->scalars[side] * sizeof(double));
}

unsigned char *rig_keep_bytes(const rig *r, surefft_side side) {
    const size_t bytes = r->buffer[side].bytes;
    const surefft_buffer host = surefft_wrap(must_allocate(bytes, 1), bytes);
    EXPECT_OK(surefft_copy_bytes(r->plan, &host, &r->buffer[side]));
    return host.data;
}

void rig_set_bytes(const rig *r, surefft_side side, int byte) {
    const size_t bytes = r->buffer[side].bytes;
    const surefft_buffer host = surefft_wrap(memset(must_allocate(bytes, 1), byte, bytes), bytes);
    EXPECT_OK(surefft_copy_bytes(r->plan, &r->buffer[side], &host));
    free(host.data);
}

double error_bound(surefft_precision precision, double points) {
    return (precision == SUREFFT_F32 ? 2 * 0x1p-24 : 3 * 0x1p-53) * sqrt(1 + log2(points));
}

static double count_points(const surefft_problem *problem) {
    double points = 1;
    for (int i = 0; i < (problem->axis_count ? problem->axis_count : problem->rank); i++) {
        const int axis = problem->axis_count ? problem->axes[i] : i;
        points *= (double)problem->shape[axis < 0 ? axis + problem->rank : axis];
    }
    return points;
}

void rig_expect(const rig *r, surefft_side side, const double *wanted, int transforms) {
    double error = 0;
    double energy = 0;
    for (size_t i = 0; i < r->scalars[side]; i++) {
        const double difference = r->values[side][i] - wanted[i];
        error += difference * difference;
        energy += wanted[i] * wanted[i];
    }
    const double bound = transforms * error_bound(r->problem.precision, count_points(&r->problem));
    EXPECT_THAT(sqrt(error / energy) <= bound, "%s: the relative error is %.3g, and the bound %.3g",
                token_of(&r->problem).text, sqrt(error / energy), bound);
}
