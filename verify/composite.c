/* Runs a short-time or a chirp z-transform in guarded buffers, and compares every output with its
 * direct sum. Both get twice the contract's bound, as convolutions do. */
#include "composite.h"

#include "callbacks.h"
#include "image.h"
#include "matrix.h"
#include "parts.h"
#include "tally.h"
#include "values.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    POOLED_OUTPUTS = 1024,
    /* A narrow zoom, or the tip of a window, can leave a member with one value that counts. */
    POOLED_MEMBERS = 32
};

/* The direct sums of one direction take a minute with this many terms. */
static const double most_terms = 0x1p32;
/* No more runs are pooled once they have cost this many terms. */
static const double few_terms = 0x1p22;

typedef struct {
    surefft_problem problem;
    verify_options options;
    verify_line line;
    surefft_plan *plan;
    verify_array side[2];
    verify_image images[2], scratch;
    verify_image *image[2];    /* by side; in place they are the same */
    wide *values[2];           /* of one member */
    wide *input;               /* all of it, row-major */
    verify_records records[2]; /* of the load and the store callback */
    double *window;
    verify_result result;
} trial;

static bool fail(trial *t, const char *reason) {
    snprintf(t->result.message, sizeof t->result.message, "%s", reason);
    return false;
}

static bool succeeded(trial *t, surefft_status status) {
    t->result.status = status;
    return status == SUREFFT_OK || fail(t, surefft_last_error());
}

static bool is_present(trial *t, const void *memory) {
    return memory || fail(t, "the host has too little memory to check this problem");
}

static int64_t member_points(const trial *t, int side) {
    return side == SUREFFT_SIGNAL ? t->line.samples : t->line.frames * t->line.bins;
}

static bool open_side(trial *t, surefft_side side) {
    const surefft_problem *problem = &t->problem;
    const bool real = side == SUREFFT_SIGNAL ? problem->kind == SUREFFT_REAL
                                             : problem->flags & (SUREFFT_POWER | SUREFFT_MAGNITUDE);
    surefft_layout layout = SUREFFT_INIT(surefft_layout);
    if (!succeeded(t, surefft_plan_get_layout(t->plan, side, &layout))) {
        return false;
    }
    verify_array *array = &t->side[side];
    *array = (verify_array){.rank = problem->rank,
                            .width = real ? 1 : 2,
                            .planar = side == SUREFFT_SIGNAL ? problem->signal_imaginary_offset
                                                             : problem->spectrum_imaginary_offset,
                            .scalar = verify_scalar_of(problem->precision),
                            .count = 1};
    for (int axis = 0; axis < problem->rank; axis++) {
        array->shape[axis] = side == SUREFFT_SIGNAL                       ? problem->shape[axis]
                             : axis == t->line.axis                       ? t->line.bins
                             : axis == t->line.axis - 1 && problem->frame ? t->line.frames
                                                                          : problem->shape[axis];
        array->strides[axis] = layout.strides[axis] * (array->planar ? 1 : array->width);
        array->count *= array->shape[axis];
        if (array->shape[axis] != layout.shape[axis]) {
            return fail(t, "a side has the wrong shape");
        }
    }
    const bool shares = side == SUREFFT_SPECTRUM && problem->flags & SUREFFT_IN_PLACE;
    t->image[side] = &t->images[shares ? SUREFFT_SIGNAL : side];
    return is_present(t, t->values[side] = calloc((size_t)member_points(t, side), sizeof(wide))) &&
           (shares || (succeeded(t, verify_image_create(t->plan, &layout, array->scalar, t->options,
                                                        t->image[side])) &&
                       is_present(t, t->image[side]->zero)));
}

static bool open_scratch(trial *t, size_t bytes) {
    const verify_scalar scalar = t->problem.precision == SUREFFT_F64 ? VERIFY_F64 : VERIFY_F32;
    return succeeded(t, verify_image_create(t->plan, &(surefft_layout){.bytes = bytes}, scalar,
                                            t->options, &t->scratch)) &&
           is_present(t, t->scratch.zero);
}

static bool open_trial(trial *t) {
    surefft_problem *problem = &t->problem;
    if (problem->window == SUREFFT_CUSTOM_WINDOW && !problem->window_values) {
        problem->window_count = verify_window_count(problem);
        problem->window_values = t->window =
            verify_random_window(problem->window_count, t->options.seed);
    }
    surefft_plan_info info = SUREFFT_INIT(surefft_plan_info);
    if (!succeeded(t, surefft_plan_create(problem, &t->plan)) ||
        !succeeded(t, surefft_plan_get_info(t->plan, &info))) {
        return false;
    }
    t->line = verify_line_of(problem);
    t->options.on_host |= problem->memory_limit > 0 || surefft_plan_part_count(t->plan) > 1;
    const double points =
        (double)(problem->frame ? t->line.length : t->line.samples + t->line.bins);
    t->result.bound =
        2 * verify_bound(problem->precision, points) * verify_line_condition(&t->line);
    return open_side(t, SUREFFT_SIGNAL) && open_side(t, SUREFFT_SPECTRUM) &&
           is_present(t, t->input = calloc((size_t)(t->side[0].count + t->side[1].count + 1),
                                           sizeof(wide))) &&
           (!(problem->flags & SUREFFT_CALLER_SCRATCH) || open_scratch(t, info.scratch_bytes));
}

/* Where a point of a member lies in one side. */
static int64_t offset_of(const trial *t, int side, int64_t member, int64_t point) {
    const verify_array *array = &t->side[side];
    int64_t offset = 0;
    for (int axis = array->rank - 1; axis >= 0; axis--) {
        const bool within = axis == t->line.axis || (axis == t->line.axis - 1 && t->problem.frame);
        int64_t *rest = within ? &point : &member;
        offset += *rest % array->shape[axis] * array->strides[axis];
        *rest /= array->shape[axis];
    }
    return offset;
}

/* As much of a geometry as the parts and the callbacks' records need. Every element is to be seen
 * once. */
static verify_geometry geometry_of(const trial *t) {
    return (verify_geometry){.problem = t->problem, .side = {t->side[0], t->side[1]}};
}

/* Gives each callback empty records as its data. */
static bool clear_records(trial *t, int read, surefft_run_options *options) {
    const verify_geometry geometry = geometry_of(t);
    t->records[0].side = (surefft_side)read;
    t->records[1].side = (surefft_side)!read;
    options->load_data = t->problem.load ? &t->records[0].buffer : NULL;
    options->store_data = t->problem.store ? &t->records[1].buffer : NULL;
    return (!t->problem.load ||
            succeeded(t, verify_records_clear(t->plan, &geometry, &t->records[0]))) &&
           (!t->problem.store ||
            succeeded(t, verify_records_clear(t->plan, &geometry, &t->records[1])));
}

static bool check_records(trial *t, int stores, uint64_t seed) {
    const verify_geometry geometry = geometry_of(t);
    const verify_records *records = &t->records[stores];
    const char *output = stores ? t->image[records->side]->zero : NULL;
    int64_t wrong = -1;
    return !records->buffer.data ||
           (succeeded(t, verify_records_check(t->plan, &geometry, records, seed, output, &wrong)) &&
            (wrong < 0 || fail(t, "a callback was not given each element once, with its value")));
}

static surefft_status start(const trial *t, int read, const surefft_run_options *options) {
    const verify_direction direction = read ? VERIFY_INVERSE : VERIFY_FORWARD;
    const verify_geometry geometry = geometry_of(t);
    char *const zero[VERIFY_SIDES] = {t->image[0]->zero, t->image[1]->zero};
    const surefft_buffer *const buffers[VERIFY_SIDES] = {&t->image[0]->buffer,
                                                         &t->image[1]->buffer};
    return t->options.parts
               ? verify_run_in_parts(t->options.parts, &geometry, direction, zero, options)
               : verify_start(t->plan, direction, buffers, options);
}

/* `read` is the side that the run reads: the signal going forward, and the spectrum going back. */
static bool run(trial *t, int read, uint64_t seed) {
    const int64_t points = member_points(t, read);
    verify_image_poison(t->image[SUREFFT_SIGNAL]);
    verify_image_poison(t->image[SUREFFT_SPECTRUM]);
    if (t->scratch.zero) {
        verify_image_poison(&t->scratch);
    }
    verify_fill_random(&t->side[read], t->image[read]->zero, seed);
    for (int64_t i = 0; i < t->side[read].count; i++) {
        const verify_array *array = &t->side[read];
        const int64_t offset = offset_of(t, read, i / points, i % points);
        const char *zero = t->image[read]->zero;
        t->input[i].re = verify_load(zero, offset, array->scalar);
        t->input[i].im = array->width == 2
                             ? verify_load(zero, offset + verify_part(array, 1), array->scalar)
                             : 0;
    }
    surefft_run_options options = SUREFFT_INIT(surefft_run_options);
    options.scratch = t->scratch.zero ? &t->scratch.buffer : NULL;
    return clear_records(t, read, &options) &&
           succeeded(t, verify_image_upload(t->plan, t->image[0])) &&
           succeeded(t, verify_image_upload(t->plan, t->image[1])) &&
           succeeded(t, verify_image_upload(t->plan, &t->scratch)) &&
           succeeded(t, start(t, read, &options)) &&
           succeeded(t, verify_image_download(t->plan, t->image[0])) &&
           succeeded(t, verify_image_download(t->plan, t->image[1])) &&
           succeeded(t, verify_image_download(t->plan, &t->scratch));
}

static bool compare(trial *t, int read, int64_t member, verify_tally *tally) {
    memcpy(t->values[read], t->input + member * member_points(t, read),
           (size_t)member_points(t, read) * sizeof(wide));
    memset(t->values[!read], 0, (size_t)member_points(t, !read) * sizeof(wide));
    if (!verify_line_sum(&t->line, read, t->values[SUREFFT_SIGNAL], t->values[SUREFFT_SPECTRUM])) {
        return is_present(t, NULL);
    }
    for (int64_t point = 0; point < member_points(t, !read); point++) {
        const wide expected = verify_reduce(t->problem.flags, t->values[!read][point]);
        verify_tally_add(tally, &t->side[!read], t->image[!read]->zero,
                         offset_of(t, !read, member, point), expected);
    }
    return true;
}

static bool check_the_rest(trial *t, int read, uint64_t seed) {
    t->result.digest =
        verify_hash(t->result.digest ^ verify_checksum(&t->side[!read], t->image[!read]->zero), 1);
    if (!(t->problem.flags & (SUREFFT_IN_PLACE | SUREFFT_OVERWRITE_INPUT)) &&
        t->side[read].count > 0 &&
        verify_distance(&t->side[read], t->image[read]->zero, seed, 1) != 0) {
        return fail(t, "the input was changed");
    }
    int64_t byte;
    if (t->scratch.zero) {
        verify_image_erase_buffer(&t->scratch);
        if (verify_image_find_damage(&t->scratch, &byte)) {
            return fail(t, "memory outside the scratch was changed");
        }
    }
    verify_image_erase(t->image[0], &t->side[0]);
    verify_image_erase(t->image[1], &t->side[1]);
    return !(verify_image_find_damage(t->image[0], &byte) ||
             verify_image_find_damage(t->image[1], &byte)) ||
           fail(t, "a gap or a guard was written");
}

static bool check_direction(trial *t, int read) {
    const int64_t members = t->side[SUREFFT_SIGNAL].count / t->line.samples;
    /* A chirp's term takes sines of its own. */
    const double terms = (double)members * (double)t->line.frame * (double)t->line.bins *
                         (double)(t->problem.frame ? t->line.frames + 8 : 16);
    if (terms > most_terms) {
        return fail(t, "the direct sums of this problem would take too long; check a smaller one");
    }
    verify_tally tally = {0};
    for (int64_t runs = 0;
         runs == 0 || (members > 0 && (double)runs * terms < few_terms &&
                       (tally.count < POOLED_OUTPUTS || runs * members < POOLED_MEMBERS));
         runs++) {
        const uint64_t seed = verify_hash(t->options.seed, 2 * runs + read + 1);
        bool passed = run(t, read, seed) && check_records(t, 0, seed) && check_records(t, 1, seed);
        for (int64_t member = 0; passed && member < members; member++) {
            passed = compare(t, read, member, &tally);
        }
        if (!passed || !check_the_rest(t, read, seed)) {
            return false;
        }
    }
    const double error = verify_tally_error(&tally, 0);
    t->result.error = error <= t->result.error ? t->result.error : error;
    snprintf(t->result.message, sizeof t->result.message,
             "%s: the error is %.2e; the bound is %.2e", read ? "inverse" : "forward", error,
             t->result.bound);
    return error <= t->result.bound;
}

static bool is_allowed(const trial *t, int read) {
    const uint32_t flags = t->problem.flags;
    const bool adjoint = flags & SUREFFT_ADJOINT;
    bool overlaps = true;
    return !(flags & (read ? SUREFFT_FORWARD_ONLY | SUREFFT_POWER | SUREFFT_MAGNITUDE
                           : SUREFFT_INVERSE_ONLY)) &&
           (t->problem.frame || read == adjoint) &&
           !(verify_array_overlaps(&t->side[!read], &overlaps) && overlaps);
}

verify_result verify_composite(const surefft_problem *problem, verify_options options) {
    trial t = {.problem = *problem, .options = options};
    t.result.passed = open_trial(&t);
    for (int read = SUREFFT_SIGNAL; read <= SUREFFT_SPECTRUM && t.result.passed; read++) {
        t.result.passed = !is_allowed(&t, read) || check_direction(&t, read);
    }
    for (int side = 0; side < 2; side++) {
        verify_image_destroy(&t.images[side]);
        free(t.values[side]);
        surefft_free(&t.records[side].buffer);
    }
    verify_image_destroy(&t.scratch);
    surefft_plan_destroy(t.plan);
    free(t.input);
    free(t.window);
    return t.result;
}
