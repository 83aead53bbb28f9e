/* A plan with its buffers, and a packed copy of each side in doubles. */
#include "fixture.h"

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

static void require(const fixture *f, surefft_status status) {
    if (status != SUREFFT_OK) {
        printf("cannot set up %s: %s\n", token_of(&f->problem).text, surefft_last_error());
        exit(EXIT_FAILURE);
    }
}

size_t fixture_packed_bytes(const fixture *f, surefft_side side) {
    return f->scalars[side] * (size_t)verify_scalar_bytes(f->scalar[side]);
}

static bool shares_the_signal(const fixture *f, int side) {
    return f->problem.flags & SUREFFT_IN_PLACE && side == f->side_count - 1;
}

static void add_buffers(fixture *f) {
    verify_geometry geometry;
    require(f, verify_geometry_create(&f->problem, f->plan, &geometry));
    f->side_count = geometry.side_count;
    for (int side = 0; side < f->side_count; side++) {
        f->layout[side] = geometry.layout[side];
        f->buffer[side] = (surefft_buffer)SUREFFT_INIT(surefft_buffer);
        if (shares_the_signal(f, side)) {
            f->buffer[side] = f->buffer[SUREFFT_SIGNAL];
        } else {
            require(f, surefft_allocate(f->plan, (surefft_side)side, &f->buffer[side]));
        }
        f->scalar[side] = geometry.side[side].scalar;
        f->scalars[side] = (size_t)(geometry.side[side].count * geometry.side[side].width);
        f->values[side] = must_allocate(f->scalars[side], sizeof(double));
    }
}

fixture fixture_open(surefft_problem problem) {
    fixture f = {.problem = problem, .owns_plan = true};
    require(&f, surefft_plan_create(&problem, &f.plan));
    add_buffers(&f);
    return f;
}

fixture fixture_share_plan(const fixture *owner) {
    fixture f = {.problem = owner->problem, .plan = owner->plan};
    add_buffers(&f);
    return f;
}

void fixture_close(fixture *f) {
    if (f->owns_plan) {
        surefft_plan_destroy(f->plan);
    }
    for (int side = 0; side < f->side_count; side++) {
        if (!shares_the_signal(f, side)) {
            surefft_free(&f->buffer[side]);
        }
        free(f->values[side]);
    }
}

fixture fixture_open_marked(const char *text) {
    fixture f = fixture_open(test_problem("%s", text));
    for (int side = 0; side < f.side_count; side++) {
        fixture_set_bytes(&f, (surefft_side)side, MARK);
    }
    return f;
}

void fixture_close_unwritten(fixture *f) {
    for (int side = 0; side < f->side_count; side++) {
        unsigned char *bytes = fixture_keep_bytes(f, (surefft_side)side);
        size_t same = 0;
        while (same < f->buffer[side].bytes && bytes[same] == MARK) {
            same++;
        }
        EXPECT_THAT(same == f->buffer[side].bytes, "a refused call wrote byte %zu", same);
        free(bytes);
    }
    fixture_close(f);
}

void fixture_fill_random(const fixture *f, surefft_side side, uint64_t seed) {
    for (size_t i = 0; i < f->scalars[side]; i++) {
        f->values[side][i] = (double)random_between(&seed, -1024, 1024) / 1024;
    }
}

void fixture_upload(const fixture *f, surefft_side side) {
    const size_t bytes = fixture_packed_bytes(f, side);
    void *packed = must_allocate(bytes, 1);
    for (size_t i = 0; i < f->scalars[side]; i++) {
        verify_store(packed, (int64_t)i, f->scalar[side], f->values[side][i]);
    }
    EXPECT_OK(surefft_copy_in(f->plan, side, &f->buffer[side], packed, bytes));
    free(packed);
}

void fixture_download(const fixture *f, surefft_side side) {
    const size_t bytes = fixture_packed_bytes(f, side);
    void *packed = memset(must_allocate(bytes, 1), 0xff, bytes);
    EXPECT_OK(surefft_copy_out(f->plan, side, &f->buffer[side], packed, bytes));
    for (size_t i = 0; i < f->scalars[side]; i++) {
        f->values[side][i] = verify_load(packed, (int64_t)i, f->scalar[side]);
    }
    free(packed);
}

verify_direction fixture_direction(const fixture *f, surefft_side from) {
    return f->problem.convolution && from == SUREFFT_SIGNAL ? VERIFY_CONVOLVE
                                                            : (verify_direction)from;
}

void fixture_run(const fixture *f, surefft_side from) {
    const verify_direction direction = fixture_direction(f, from);
    const surefft_side to = verify_output(direction);
    const surefft_buffer *const buffers[VERIFY_SIDES] = {&f->buffer[0], &f->buffer[1],
                                                         &f->buffer[2], &f->buffer[3]};
    if (f->buffer[to].memory != SUREFFT_MEMORY_PARTS) {
        fixture_set_bytes(f, to, 0xff);
    }
    fixture_upload(f, from);
    EXPECT_OK(verify_start(f->plan, direction, buffers, NULL));
    fixture_download(f, to);
}

double *fixture_keep_values(const fixture *f, surefft_side side) {
    return memcpy(must_allocate(f->scalars[side], sizeof(double)), f->values[side],
                  f->scalars[side] * sizeof(double));
}

unsigned char *fixture_keep_bytes(const fixture *f, surefft_side side) {
    const size_t bytes = f->buffer[side].bytes;
    const surefft_buffer host = surefft_wrap(must_allocate(bytes, 1), bytes);
    EXPECT_OK(surefft_copy_bytes(f->plan, &host, &f->buffer[side]));
    return host.data;
}

void fixture_set_bytes(const fixture *f, surefft_side side, int byte) {
    const size_t bytes = f->buffer[side].bytes;
    const surefft_buffer host = surefft_wrap(memset(must_allocate(bytes, 1), byte, bytes), bytes);
    EXPECT_OK(surefft_copy_bytes(f->plan, &f->buffer[side], &host));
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

void fixture_expect(const fixture *f, surefft_side side, const double *wanted, int transforms) {
    double error = 0;
    double energy = 0;
    for (size_t i = 0; i < f->scalars[side]; i++) {
        const double difference = f->values[side][i] - wanted[i];
        error += difference * difference;
        energy += wanted[i] * wanted[i];
    }
    const double bound = transforms * error_bound(f->problem.precision, count_points(&f->problem));
    EXPECT_THAT(sqrt(error / energy) <= bound, "%s: the relative error is %.3g, and the bound %.3g",
                token_of(&f->problem).text, sqrt(error / energy), bound);
}
