/* A plan with its buffers, and a packed copy of each side in doubles. */
#include "rig.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MARK = 0x3c
};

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

size_t rig_packed_bytes(const rig *r, surefft_side side) {
    return r->scalars[side] * (size_t)verify_scalar_bytes(r->scalar[side]);
}

static bool shares_the_signal(const rig *r, int side) {
    return r->problem.flags & SUREFFT_IN_PLACE && side == r->side_count - 1;
}

static void add_buffers(rig *r) {
    verify_geometry geometry;
    require(r, verify_geometry_create(&r->problem, r->plan, &geometry));
    r->side_count = geometry.side_count;
    for (int side = 0; side < r->side_count; side++) {
        r->layout[side] = geometry.layout[side];
        r->buffer[side] = (surefft_buffer)SUREFFT_INIT(surefft_buffer);
        if (shares_the_signal(r, side)) {
            r->buffer[side] = r->buffer[SUREFFT_SIGNAL];
        } else {
            require(r, surefft_allocate(r->plan, (surefft_side)side, &r->buffer[side]));
        }
        r->scalar[side] = geometry.side[side].scalar;
        r->scalars[side] = (size_t)(geometry.side[side].count * geometry.side[side].width);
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
    for (int side = 0; side < r->side_count; side++) {
        if (!shares_the_signal(r, side)) {
            surefft_free(&r->buffer[side]);
        }
        free(r->values[side]);
    }
}

rig rig_open_marked(const char *text) {
    rig r = rig_open(test_problem("%s", text));
    for (int side = 0; side < r.side_count; side++) {
        rig_set_bytes(&r, (surefft_side)side, MARK);
    }
    return r;
}

void rig_close_unwritten(rig *r) {
    for (int side = 0; side < r->side_count; side++) {
        unsigned char *bytes = rig_keep_bytes(r, (surefft_side)side);
        size_t same = 0;
        while (same < r->buffer[side].bytes && bytes[same] == MARK) {
            same++;
        }
        EXPECT_THAT(same == r->buffer[side].bytes, "a refused call wrote byte %zu", same);
        free(bytes);
    }
    rig_close(r);
}

void rig_fill_random(const rig *r, surefft_side side, uint64_t seed) {
    for (size_t i = 0; i < r->scalars[side]; i++) {
        r->values[side][i] = (double)random_between(&seed, -1024, 1024) / 1024;
    }
}

void rig_upload(const rig *r, surefft_side side) {
    const size_t bytes = rig_packed_bytes(r, side);
    void *packed = must_allocate(bytes, 1);
    for (size_t i = 0; i < r->scalars[side]; i++) {
        verify_store(packed, (int64_t)i, r->scalar[side], r->values[side][i]);
    }
    EXPECT_OK(surefft_copy_in(r->plan, side, &r->buffer[side], packed, bytes));
    free(packed);
}

void rig_download(const rig *r, surefft_side side) {
    const size_t bytes = rig_packed_bytes(r, side);
    void *packed = memset(must_allocate(bytes, 1), 0xff, bytes);
    EXPECT_OK(surefft_copy_out(r->plan, side, &r->buffer[side], packed, bytes));
    for (size_t i = 0; i < r->scalars[side]; i++) {
        r->values[side][i] = verify_load(packed, (int64_t)i, r->scalar[side]);
    }
    free(packed);
}

verify_direction rig_direction(const rig *r, surefft_side from) {
    return r->problem.convolution && from == SUREFFT_SIGNAL ? VERIFY_CONVOLVE
                                                            : (verify_direction)from;
}

void rig_run(const rig *r, surefft_side from) {
    const verify_direction direction = rig_direction(r, from);
    const surefft_side to = verify_output(direction);
    const surefft_buffer *const buffers[] = {&r->buffer[0], &r->buffer[1], &r->buffer[2],
                                             &r->buffer[3]};
    if (r->buffer[to].memory != SUREFFT_MEMORY_PARTS) {
        rig_set_bytes(r, to, 0xff);
    }
    rig_upload(r, from);
    EXPECT_OK(verify_start(r->plan, direction, buffers, NULL));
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
