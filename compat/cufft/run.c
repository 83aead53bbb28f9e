/* Checks that a plan may run, and runs one of its variants. */
#include "driver.h"
#include "oversized.h"
#include "plan.h"

result plan_check_call(const plan *self, call_kind needed) {
    const failure *earlier = &self->failures[needed];
    if (earlier->function) {
        return FAIL(RESULT_INVALID_PLAN, "plan %d cannot run, because %s failed: %s", self->handle,
                    earlier->function, earlier->message);
    }
    return RESULT_SUCCESS;
}

result plan_check_run(const plan *self, int type, int direction, bool *inverse) {
    TRY(plan_check_call(self, CALL_MAKING));
    TRY(plan_check_call(self, CALL_CALLBACK));
    TRY(plan_check_call(self, CALL_SHARED_SIZE));
    TRY(plan_check_made(self));
    const int planned = self->transform.type;
    if (type != ANY_TYPE && transform_is_half(&self->transform)) {
        warn("plan %d is for 16-bit data, and is run as such; call cufftXtExec%s", self->handle,
             self->gpu_count > 1 ? "Descriptor" : "");
    } else if (type != ANY_TYPE && type != planned) {
        warn("plan %d is of type CUFFT_%s, and is run as such by the function for CUFFT_%s",
             self->handle, type_name(planned), type_name(type));
    }
    const bool chosen = type_is_complex(planned);
    if (chosen && direction != DIRECTION_FORWARD && direction != DIRECTION_INVERSE) {
        return FAIL(RESULT_INVALID_VALUE,
                    "the direction is %d; use CUFFT_FORWARD (-1) or CUFFT_INVERSE (1)", direction);
    }
    *inverse = chosen ? direction == DIRECTION_INVERSE : type_is_inverse(planned);
    return RESULT_SUCCESS;
}

static surefft_buffer join(const plan *self, surefft_buffer *parts) {
    if (self->gpu_count == 1) {
        return *parts;
    }
    surefft_buffer whole = surefft_wrap(parts, (size_t)self->gpu_count * sizeof *parts);
    whole.memory = SUREFFT_MEMORY_PARTS;
    return whole;
}

/* The caller's information need not be an address, so it has no bytes for the library to check. */
static const surefft_buffer *caller_info(const plan *self, end which,
                                         surefft_buffer room[MOST_GPUS + 1]) {
    if (!self->callbacks[which].copy) {
        return NULL;
    }
    for (int i = 0; i < self->gpu_count; i++) {
        room[i] = surefft_wrap(self->callbacks[which].caller_info[i], 0);
    }
    room[MOST_GPUS] = join(self, room);
    return &room[MOST_GPUS];
}

/* Copies the input to the variant's own memory. An earlier run on another stream may still be
 * reading that memory, so this waits for it first. */
static result copy_input(const plan *self, variant *chosen, surefft_side side,
                         const surefft_buffer *input) {
    surefft_buffer *copy = &chosen->input_copy;
    TRY(translate(copy->data ? surefft_wait(chosen->plan)
                             : surefft_allocate(chosen->plan, side, copy),
                  RESULT_EXEC_FAILED));
    const surefft_buffer *parts = self->gpu_count > 1 ? copy->data : copy;
    for (int i = 0; i < self->gpu_count; i++) {
        TRY(driver_queue_copy(self->gpu[i], parts[i].data, input[i].data, parts[i].bytes,
                              self->stream));
    }
    return RESULT_SUCCESS;
}

/* The library refuses an output that overlaps the input in part, and writes nothing then. cuFFT
 * runs such a transform, so it is run again from a copy of the input. */
static result transform_buffers(const plan *self, variant *chosen, bool inverse,
                                surefft_buffer *input, surefft_buffer *output,
                                const surefft_run_options *options) {
    __typeof__(surefft_forward) *const run = inverse ? surefft_inverse : surefft_forward;
    surefft_buffer from = join(self, input);
    surefft_buffer to = join(self, output);
    surefft_status status = run(chosen->plan, &from, &to, options);
    if (self->gpu_count == 1 &&
        (status == SUREFFT_ERROR_BUFFER_SIZE || status == SUREFFT_ERROR_OVERLAP)) {
        /* With the true sizes, the library refuses a short input before it is copied, and its
         * message says more. */
        from.bytes = driver_bytes_from(from.data);
        to.bytes = driver_bytes_from(to.data);
        status = run(chosen->plan, &from, &to, options);
    }
    if (status == SUREFFT_ERROR_OVERLAP && !chosen->in_place && !self->callbacks[INPUT].copy) {
        TRY(copy_input(self, chosen, inverse ? SUREFFT_SPECTRUM : SUREFFT_SIGNAL, input));
        status = run(chosen->plan, &chosen->input_copy, &to, options);
    }
    return translate(status, RESULT_EXEC_FAILED);
}

result plan_run(plan *self, variant *chosen, bool inverse, surefft_buffer *input,
                surefft_buffer *output) {
    surefft_run_options options = SUREFFT_INIT(surefft_run_options);
    options.stream = self->stream;
    surefft_buffer data[2][MOST_GPUS + 1];
    options.load_data = caller_info(self, INPUT, data[INPUT]);
    options.store_data = caller_info(self, OUTPUT, data[OUTPUT]);
    surefft_buffer areas[MOST_GPUS];
    surefft_buffer scratch;
    if (plan_has_work_areas(self, chosen)) {
        for (int i = 0; i < self->gpu_count; i++) {
            areas[i] = surefft_wrap(self->work_area[i], self->work_bytes);
        }
        scratch = join(self, areas);
        options.scratch = &scratch;
    } else if (chosen->oversized) {
        TRY(oversized_prepare_run(chosen, input, output, &options));
    } else if (chosen->borrows_scratch && chosen->scratch_bytes > 0) {
        return FAIL(RESULT_NO_WORKSPACE,
                    "plan %d was made with automatic allocation off, and has no work area; give it "
                    "%zu bytes with cufft%sSetWorkArea",
                    self->handle, self->work_bytes, self->gpu_count > 1 ? "Xt" : "");
    }
    TRY(transform_buffers(self, chosen, inverse, input, output, &options));
    if (!chosen->has_run) {
        chosen->has_run = true;
        plan_log_variant(self, chosen, "runs");
    }
    return RESULT_SUCCESS;
}
