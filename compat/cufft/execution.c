/* The functions that run a plan on one GPU. They carry no sizes, so each buffer is taken to reach
 * the end of its allocation. */
#include "driver.h"
#include "handles.h"
#include "interface.h"

/* A run on the GPU finds the end of the allocation itself, and each question to the driver takes
 * time. An oversized plan may run on the host instead. */
static surefft_buffer wrap(const variant *chosen, void *data) {
    return surefft_wrap(data, chosen->oversized ? driver_bytes_from(data)
                                                : UINTPTR_MAX - (uintptr_t)data);
}

static result execute(plan *self, int type, void *input, void *output, int direction) {
    bool inverse = false;
    TRY(plan_check_run(self, type, direction, &inverse));
    if (self->gpu_count > 1) {
        return FAIL(RESULT_INVALID_PLAN,
                    "plan %d is for %d GPUs; run it with cufftXtExecDescriptor", self->handle,
                    self->gpu_count);
    }
    /* A callback may find its elements elsewhere. */
    REQUIRE(input || self->callbacks[INPUT].copy, "the input");
    REQUIRE(output || self->callbacks[OUTPUT].copy, "the output");
    variant *chosen = NULL;
    TRY(plan_find_variant(self, input == output, inverse, &chosen));
    surefft_buffer from = wrap(chosen, input);
    surefft_buffer to = wrap(chosen, output);
    return plan_run(self, chosen, inverse, &from, &to);
}

result cufftExecC2C(int handle, void *input, void *output, int direction) {
    RETURN_FROM_CALL(CALL_RUN, handle, execute(self, TYPE_C2C, input, output, direction));
}

result cufftExecR2C(int handle, void *input, void *output) {
    RETURN_FROM_CALL(CALL_RUN, handle, execute(self, TYPE_R2C, input, output, DIRECTION_FORWARD));
}

result cufftExecC2R(int handle, void *input, void *output) {
    RETURN_FROM_CALL(CALL_RUN, handle, execute(self, TYPE_C2R, input, output, DIRECTION_INVERSE));
}

result cufftExecZ2Z(int handle, void *input, void *output, int direction) {
    RETURN_FROM_CALL(CALL_RUN, handle, execute(self, TYPE_Z2Z, input, output, direction));
}

result cufftExecD2Z(int handle, void *input, void *output) {
    RETURN_FROM_CALL(CALL_RUN, handle, execute(self, TYPE_D2Z, input, output, DIRECTION_FORWARD));
}

result cufftExecZ2D(int handle, void *input, void *output) {
    RETURN_FROM_CALL(CALL_RUN, handle, execute(self, TYPE_Z2D, input, output, DIRECTION_INVERSE));
}

result cufftXtExec(int handle, void *input, void *output, int direction) {
    RETURN_FROM_CALL(CALL_RUN, handle, execute(self, ANY_TYPE, input, output, direction));
}
