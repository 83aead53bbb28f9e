/* Sets a plan up, runs it, and checks what it must leave alone. */
#include "trial.h"

#include "values.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

static const char *const side_names[] = {"signal", "spectrum"};
static const char *const direction_names[] = {"forward", "inverse"};

__attribute__((format(printf, 2, 3))) static bool fail(verify_trial *trial, const char *format,
                                                       ...) {
    char *message = trial->result->message;
    const int used = trial->stage ? sprintf(message, "%s: ", trial->stage) : 0;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message + used, sizeof trial->result->message - (size_t)used, format, arguments);
    va_end(arguments);
    return false;
}

static bool succeeded(verify_trial *trial, surefft_status status) {
    trial->result->status = status;
    return status == SUREFFT_OK || fail(trial, "%s", surefft_last_error());
}

bool verify_trial_out_of_memory(verify_trial *trial) {
    return fail(trial, "the host has too little memory to check this problem");
}

static int count_images(const verify_trial *trial) {
    return trial->flags & SUREFFT_IN_PLACE ? 1 : 2;
}

static bool create_image(verify_trial *trial, const surefft_layout *layout, verify_options options,
                         verify_image *image) {
    const int scalar_bytes = trial->geometry.side[0].scalar_bytes;
    return succeeded(trial,
                     verify_image_create(trial->plan, layout, scalar_bytes, options, image)) &&
           (image->zero || verify_trial_out_of_memory(trial));
}

static bool create_images(verify_trial *trial, verify_options options) {
    trial->side[SUREFFT_SIGNAL] = &trial->images[0];
    trial->side[SUREFFT_SPECTRUM] = &trial->images[count_images(trial) - 1];
    for (int i = 0; i < count_images(trial); i++) {
        if (!create_image(trial, &trial->geometry.layout[i], options, &trial->images[i])) {
            return false;
        }
    }
    if (!(trial->flags & SUREFFT_CALLER_SCRATCH)) {
        return true;
    }
    surefft_plan_info info = SUREFFT_INIT(surefft_plan_info);
    return succeeded(trial, surefft_plan_get_info(trial->plan, &info)) &&
           create_image(trial, &(surefft_layout){.bytes = info.scratch_bytes}, options,
                        &trial->scratch);
}

static surefft_status start(const verify_trial *trial, verify_direction direction) {
    surefft_run_options options = SUREFFT_INIT(surefft_run_options);
    options.scratch = trial->scratch.zero ? &trial->scratch.buffer : NULL;
    return (direction == VERIFY_FORWARD ? surefft_forward : surefft_inverse)(
        trial->plan, &trial->side[direction]->buffer, &trial->side[!direction]->buffer, &options);
}

static bool decide_direction(verify_trial *trial, verify_direction direction) {
    if (trial->flags &
        (direction == VERIFY_FORWARD ? SUREFFT_INVERSE_ONLY : SUREFFT_FORWARD_ONLY)) {
        return true;
    }
    bool overlaps;
    if (!verify_array_overlaps(&trial->geometry.side[!direction], &overlaps)) {
        return verify_trial_out_of_memory(trial);
    }
    trial->runs[direction] = !overlaps;
    const surefft_status status = overlaps ? start(trial, direction) : SUREFFT_ERROR_OVERLAP;
    return status == SUREFFT_ERROR_OVERLAP ||
           fail(trial, "the %s overlaps itself, but the %s transform returned %s",
                side_names[!direction], direction_names[direction], surefft_status_name(status));
}

bool verify_trial_open(verify_trial *trial, const surefft_problem *problem, verify_options options,
                       verify_result *result) {
    *trial = (verify_trial){.seed = options.seed, .result = result};
    if (!succeeded(trial, surefft_plan_create(problem, &trial->plan)) ||
        !succeeded(trial, verify_geometry_create(problem, trial->plan, &trial->geometry))) {
        return false;
    }
    trial->flags = problem->flags;
    options.on_host |= problem->memory_limit > 0 || surefft_plan_part_count(trial->plan) > 1;
    result->bound = trial->geometry.bound;
    return create_images(trial, options) && decide_direction(trial, VERIFY_FORWARD) &&
           decide_direction(trial, VERIFY_INVERSE);
}

void verify_trial_close(verify_trial *trial) {
    verify_image_destroy(&trial->images[0]);
    verify_image_destroy(&trial->images[1]);
    verify_image_destroy(&trial->scratch);
    surefft_plan_destroy(trial->plan);
}

bool verify_trial_load(verify_trial *trial, verify_direction direction, uint64_t seed) {
    trial->stage = direction_names[direction];
    for (int i = 0; i < count_images(trial); i++) {
        verify_image_poison(&trial->images[i]);
    }
    verify_fill_random(&trial->geometry.side[direction], trial->side[direction]->zero, seed);
    for (int i = 0; i < count_images(trial); i++) {
        if (!succeeded(trial, verify_image_upload(trial->plan, &trial->images[i]))) {
            return false;
        }
    }
    return true;
}

bool verify_trial_erase(verify_trial *trial, surefft_side side) {
    verify_image_erase(trial->side[side], &trial->geometry.side[side]);
    return succeeded(trial, verify_image_upload(trial->plan, trial->side[side]));
}

static bool check_poison(verify_trial *trial, const verify_image *image, const char *name) {
    int64_t byte;
    return !verify_image_find_damage(image, &byte) ||
           fail(trial, "memory outside the %s was changed, %" PRId64 " bytes from its element zero",
                name, byte);
}

static bool check_scratch(verify_trial *trial) {
    const verify_image *scratch = &trial->scratch;
    if (!succeeded(trial, verify_image_download(trial->plan, scratch))) {
        return false;
    }
    const int scalar = scratch->whole.scalar_bytes;
    const verify_array used =
        verify_array_flat(((int64_t)scratch->buffer.bytes + scalar - 1) / scalar, scalar);
    verify_image_erase(scratch, &used);
    return check_poison(trial, scratch, "scratch");
}

bool verify_trial_run(verify_trial *trial, verify_direction direction) {
    if (trial->scratch.zero) {
        verify_image_poison(&trial->scratch);
        if (!succeeded(trial, verify_image_upload(trial->plan, &trial->scratch))) {
            return false;
        }
    }
    if (!succeeded(trial, start(trial, direction))) {
        return false;
    }
    for (int i = 0; i < count_images(trial); i++) {
        if (!succeeded(trial, verify_image_download(trial->plan, &trial->images[i]))) {
            return false;
        }
    }
    return !trial->scratch.zero || check_scratch(trial);
}

bool verify_trial_check_input(verify_trial *trial, verify_direction direction, uint64_t seed) {
    return trial->flags & (SUREFFT_IN_PLACE | SUREFFT_OVERWRITE_INPUT) ||
           verify_distance(&trial->geometry.side[direction], trial->side[direction]->zero, seed,
                           1) == 0 ||
           fail(trial, "the input was changed");
}

bool verify_trial_check_gaps(verify_trial *trial) {
    for (int side = 0; side < 2; side++) {
        verify_image_erase(trial->side[side], &trial->geometry.side[side]);
    }
    for (int i = 0; i < count_images(trial); i++) {
        if (!check_poison(trial, &trial->images[i],
                          count_images(trial) == 1 ? "array" : side_names[i])) {
            return false;
        }
    }
    return true;
}

bool verify_trial_judge(verify_trial *trial, double error, int runs) {
    verify_result *result = trial->result;
    if (!(error / runs <= result->error)) {
        result->error = error / runs;
    }
    if (isnan(error)) {
        return fail(trial, "the output has a NaN: a gap was read, or an element was not written");
    }
    return error <= runs * result->bound ||
           fail(trial, "the relative error is %.3g, and the bound %.3g", error,
                runs * result->bound);
}
