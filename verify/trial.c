/* Sets a plan up, runs it, and checks what it must leave alone. */
#include "trial.h"

#include "values.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static const char *const side_names[] = {"signal", "spectrum",    "filter",
                                         "result", "before gate", "after gate"};
static const char *const direction_names[] = {"forward", "inverse", "filter", "convolution"};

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

static bool has_flag(const verify_trial *trial, uint32_t flags) {
    return trial->geometry.problem.flags & flags;
}

static bool create_image(verify_trial *trial, const surefft_layout *layout, verify_scalar scalar,
                         verify_options options, verify_image *image) {
    return succeeded(trial, verify_image_create(trial->plan, layout, scalar, options, image)) &&
           (image->zero || verify_trial_out_of_memory(trial));
}

static bool create_images(verify_trial *trial, verify_options options) {
    const verify_geometry *geometry = &trial->geometry;
    VERIFY_FOR_SIDES(side, &geometry->problem) {
        const bool shares = has_flag(trial, SUREFFT_IN_PLACE) && side == geometry->side_count - 1;
        trial->side[side] = &trial->images[shares ? SUREFFT_SIGNAL : side];
        if (!shares && !create_image(trial, &geometry->layout[side], geometry->side[side].scalar,
                                     options, trial->side[side])) {
            return false;
        }
    }
    if (!has_flag(trial, SUREFFT_CALLER_SCRATCH)) {
        return true;
    }
    surefft_plan_info info = SUREFFT_INIT(surefft_plan_info);
    const verify_scalar scalar =
        geometry->problem.precision == SUREFFT_F64 ? VERIFY_F64 : VERIFY_F32;
    return succeeded(trial, surefft_plan_get_info(trial->plan, &info)) &&
           create_image(trial, &(surefft_layout){.bytes = info.scratch_bytes}, scalar, options,
                        &trial->scratch);
}

static surefft_status start(const verify_trial *trial, verify_direction direction) {
    surefft_run_options options = SUREFFT_INIT(surefft_run_options);
    options.scratch = trial->scratch.zero && !trial->parts ? &trial->scratch.buffer : NULL;
    options.load_data = trial->records[0].buffer.data ? &trial->records[0].buffer : NULL;
    options.store_data = trial->records[1].buffer.data ? &trial->records[1].buffer : NULL;
    const surefft_buffer *buffers[VERIFY_SIDES] = {0};
    char *zero[VERIFY_SIDES] = {0};
    VERIFY_FOR_SIDES(side, &trial->geometry.problem) {
        buffers[side] = &trial->side[side]->buffer;
        zero[side] = trial->side[side]->zero;
    }
    buffers[SUREFFT_SPECTRUM] = buffers[verify_factor(&trial->geometry.problem)];
    return trial->parts
               ? verify_run_in_parts(trial->parts, &trial->geometry, direction, zero, &options)
               : verify_start(trial->plan, direction, buffers, &options);
}

static bool check_shape(verify_trial *trial, int side) {
    const verify_array *array = &trial->geometry.side[side];
    const surefft_layout *layout = &trial->geometry.layout[side];
    for (int axis = 0; axis < array->rank; axis++) {
        if (layout->shape[axis] != array->shape[axis]) {
            return fail(trial, "the %s has %" PRId64 " elements along axis %d instead of %" PRId64,
                        side_names[side], layout->shape[axis], axis, array->shape[axis]);
        }
    }
    return layout->element_bytes == array->width * verify_scalar_bytes(array->scalar) ||
           fail(trial, "the %s has elements of %d bytes", side_names[side], layout->element_bytes);
}

static bool decide_direction(verify_trial *trial, verify_direction direction) {
    if (!verify_is_allowed(&trial->geometry, direction)) {
        return true;
    }
    const surefft_side output = verify_output(direction);
    trial->runs[direction] = !trial->overlaps[output];
    const surefft_status status =
        trial->overlaps[output] ? start(trial, direction) : SUREFFT_ERROR_OVERLAP;
    return status == SUREFFT_ERROR_OVERLAP ||
           fail(trial, "the %s overlaps itself, but the %s run returned %s", side_names[output],
                direction_names[direction], surefft_status_name(status));
}

static bool invent_window(verify_trial *trial, surefft_problem *problem) {
    problem->window_count = verify_window_count(problem);
    problem->window_values = trial->window =
        verify_random_window(problem->window_count, trial->seed);
    return trial->window || verify_trial_out_of_memory(trial);
}

bool verify_trial_open(verify_trial *trial, const surefft_problem *problem, verify_options options,
                       verify_result *result) {
    *trial = (verify_trial){.parts = options.parts, .seed = options.seed, .result = result};
    surefft_problem whole = *problem;
    const bool lacks_window = whole.window == SUREFFT_CUSTOM_WINDOW && !whole.window_values;
    if ((lacks_window && !invent_window(trial, &whole)) ||
        !succeeded(trial, surefft_plan_create(&whole, &trial->plan)) ||
        !succeeded(trial, verify_geometry_create(&whole, trial->plan, &trial->geometry))) {
        return false;
    }
    options.on_host |= problem->memory_limit > 0 || surefft_plan_part_count(trial->plan) > 1;
    trial->repeated = options.repeated && !options.on_host && !options.parts;
    result->bound = trial->geometry.bound;
    bool open = create_images(trial, options);
    VERIFY_FOR_SIDES(side, problem) {
        open = open && check_shape(trial, side) &&
               (verify_array_overlaps(&trial->geometry.side[side], &trial->overlaps[side]) ||
                verify_trial_out_of_memory(trial));
    }
    for (verify_direction direction = 0; open && direction <= VERIFY_CONVOLVE; direction++) {
        open = decide_direction(trial, direction);
    }
    return open;
}

void verify_trial_close(verify_trial *trial) {
    for (int side = 0; side < VERIFY_SIDES; side++) {
        verify_image_destroy(&trial->images[side]);
    }
    verify_image_destroy(&trial->scratch);
    surefft_free(&trial->records[0].buffer);
    surefft_free(&trial->records[1].buffer);
    surefft_plan_destroy(trial->plan);
    free(trial->window);
}

bool verify_trial_upload(verify_trial *trial, surefft_side side) {
    return succeeded(trial, verify_image_upload(trial->plan, trial->side[side]));
}

bool verify_trial_load(verify_trial *trial, surefft_side side, uint64_t seed) {
    const bool keeps_filter = trial->geometry.problem.convolution && side == SUREFFT_SIGNAL;
    bool loaded = true;
    for (surefft_side other = 0; loaded && other <= SUREFFT_AFTER; other++) {
        const verify_image *image = &trial->images[other];
        if (!image->zero ||
            (keeps_filter && (other == SUREFFT_SPECTRUM || other == SUREFFT_FILTER))) {
            continue;
        }
        verify_image_poison(image);
        if (image == trial->side[side]) {
            verify_fill_random(&trial->geometry.side[side], image->zero, seed);
        } else if (other >= SUREFFT_BEFORE && side == SUREFFT_SIGNAL) {
            verify_fill_random(&trial->geometry.side[other], image->zero,
                               verify_gate_seed(seed, (int)other));
        }
        loaded = verify_trial_upload(trial, other);
    }
    return loaded;
}

bool verify_trial_erase(verify_trial *trial, surefft_side side) {
    verify_image_erase(trial->side[side], &trial->geometry.side[side]);
    return verify_trial_upload(trial, side);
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
    verify_image_erase_buffer(scratch);
    return check_poison(trial, scratch, "scratch");
}

/* Of the spectrum or the filter, if this direction must keep it besides its input. */
static uint64_t checksum_kept(const verify_trial *trial, verify_direction direction) {
    const surefft_side factor = verify_factor(&trial->geometry.problem);
    return direction == VERIFY_CONVOLVE
               ? verify_checksum(&trial->geometry.side[factor], trial->side[factor]->zero)
               : 0;
}

static bool clear_records(verify_trial *trial, verify_direction direction) {
    const verify_geometry *geometry = &trial->geometry;
    const surefft_callback *callbacks[] = {geometry->problem.load, geometry->problem.store};
    bool cleared = true;
    for (int stores = 0; stores < 2 && cleared && direction != VERIFY_FILTER; stores++) {
        verify_records *records = &trial->records[stores];
        records->side = stores ? verify_output(direction) : verify_input(direction);
        cleared = !callbacks[stores] ||
                  succeeded(trial, verify_records_clear(trial->plan, geometry, records));
    }
    return cleared;
}

static bool check_records(verify_trial *trial, int stores, uint64_t seed) {
    const verify_records *records = &trial->records[stores];
    int64_t wrong = -1;
    return !records->buffer.data ||
           (succeeded(trial, verify_records_check(trial->plan, &trial->geometry, records, seed,
                                                  stores ? trial->side[records->side]->zero : NULL,
                                                  &wrong)) &&
            (wrong < 0 ||
             fail(trial, "the %s callback was not given element %" PRId64 " once, with its value",
                  stores ? "store" : "load", wrong)));
}

static bool copy_images(verify_trial *trial, __typeof__(verify_image_upload) *copy) {
    bool done = true;
    for (int side = 0; done && side < VERIFY_SIDES; side++) {
        done = succeeded(trial, copy(trial->plan, &trial->images[side]));
    }
    return done;
}

/* Runs on the device's copies of the arrays, and then puts those back as they were. */
static bool run_beforehand(verify_trial *trial, verify_direction direction) {
    enum {
        RUNS = 8
    };
    bool done = copy_images(trial, verify_image_download) && clear_records(trial, direction);
    for (int run = 0; done && run < RUNS; run++) {
        done = succeeded(trial, start(trial, direction));
    }
    return done && copy_images(trial, verify_image_upload);
}

bool verify_trial_run(verify_trial *trial, verify_direction direction) {
    trial->stage = direction_names[direction];
    if (trial->repeated && !run_beforehand(trial, direction)) {
        return false;
    }
    if (trial->scratch.zero) {
        verify_image_poison(&trial->scratch);
        if (!succeeded(trial, verify_image_upload(trial->plan, &trial->scratch))) {
            return false;
        }
    }
    const uint64_t checksum = checksum_kept(trial, direction);
    if (!clear_records(trial, direction) || !succeeded(trial, start(trial, direction)) ||
        !copy_images(trial, verify_image_download)) {
        return false;
    }
    const surefft_side output = verify_output(direction);
    trial->result->digest =
        3 * trial->result->digest +
        verify_checksum(&trial->geometry.side[output], trial->side[output]->zero);
    return (checksum_kept(trial, direction) == checksum ||
            fail(trial, "the %s was changed",
                 side_names[verify_factor(&trial->geometry.problem)])) &&
           (!trial->scratch.zero || check_scratch(trial));
}

bool verify_trial_check_input(verify_trial *trial, verify_direction direction, uint64_t seed) {
    for (int gate = SUREFFT_BEFORE; gate <= SUREFFT_AFTER && direction == VERIFY_CONVOLVE; gate++) {
        if (trial->side[gate] &&
            verify_distance(&trial->geometry.side[gate], trial->side[gate]->zero,
                            verify_gate_seed(seed, gate), 1) != 0) {
            return fail(trial, "the %s was changed", side_names[gate]);
        }
    }
    const surefft_side side = verify_input(direction);
    /* A filter has no callbacks, so the records would be those of an earlier run. */
    if (direction != VERIFY_FILTER &&
        (!check_records(trial, 0, seed) || !check_records(trial, 1, seed))) {
        return false;
    }
    return has_flag(trial, SUREFFT_OVERWRITE_INPUT) ||
           trial->side[side] == trial->side[verify_output(direction)] ||
           verify_distance(&trial->geometry.side[side], trial->side[side]->zero, seed, 1) == 0 ||
           fail(trial, "the input was changed");
}

bool verify_trial_check_gaps(verify_trial *trial) {
    const verify_array room = verify_room(&trial->geometry);
    VERIFY_FOR_SIDES(side, &trial->geometry.problem) {
        verify_image_erase(trial->side[side],
                           side == SUREFFT_SIGNAL ? &room : &trial->geometry.side[side]);
    }
    for (int side = 0; side < VERIFY_SIDES; side++) {
        const bool shared = side == SUREFFT_SIGNAL && has_flag(trial, SUREFFT_IN_PLACE);
        if (trial->images[side].zero &&
            !check_poison(trial, &trial->images[side], shared ? "array" : side_names[side])) {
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
