/* The functions that run a plan on descriptors. Where a descriptor's parts are the library's, as
 * with batches, a forward run from natural order and an inverse one back to it, the run is queued
 * on them. Anything else is rearranged through a temporary array, and returns when it is done. */
#include "descriptor.h"
#include "handles.h"
#include "interface.h"

/* The library's parts for one end of a run. They lie in `buffers`, if that is set. */
static result view_library(const plan *self, const variant *chosen, surefft_side side,
                           const surefft_buffer *buffers, view *seen) {
    seen->count = self->gpu_count;
    for (int i = 0; i < seen->count; i++) {
        surefft_part part = SUREFFT_INIT(surefft_part);
        TRY(translate(surefft_plan_get_part(chosen->plan, side, i, &part), RESULT_INTERNAL_ERROR));
        block *held = &seen->blocks[i];
        *held = (block){.rank = part.rank,
                        .element_bytes = part.element_bytes,
                        .first = buffers ? buffers[i].data : NULL};
        for (int axis = 0; axis < part.rank; axis++) {
            held->start[axis] = part.start[axis];
            held->shape[axis] = part.shape[axis];
            held->strides[axis] = part.strides[axis];
        }
    }
    return RESULT_SUCCESS;
}

static bool suits_library(const plan *self, const variant *chosen, bool inverse,
                          const view ends[2]) {
    bool suits = true;
    for (end which = INPUT; which <= OUTPUT && suits; which++) {
        view wanted;
        suits = view_library(self, chosen, (surefft_side)(which ^ inverse), NULL, &wanted) ==
                RESULT_SUCCESS;
        for (int i = 0; i < self->gpu_count && suits; i++) {
            suits = blocks_are_alike(&wanted.blocks[i], &ends[which].blocks[i]);
        }
    }
    return suits;
}

static result run_directly(plan *self, variant *chosen, bool inverse, descriptor *const arrays[2]) {
    surefft_buffer buffers[2][MOST_GPUS];
    for (end which = INPUT; which <= OUTPUT; which++) {
        for (int i = 0; i < self->gpu_count; i++) {
            buffers[which][i] =
                surefft_wrap(arrays[which]->parts->data[i], arrays[which]->parts->bytes[i]);
        }
    }
    return plan_run(self, chosen, inverse, buffers[INPUT], buffers[OUTPUT]);
}

/* Makes padded real rows into rows of as many bytes of complex numbers. */
static void include_padding(view *seen) {
    for (block *part = seen->blocks; part < seen->blocks + seen->count; part++) {
        const int last = part->rank - 1;
        part->shape[last] = part->shape[last] > 0 ? part->shape[last] / 2 + 1 : 0;
        part->element_bytes *= 2;
        for (int axis = 0; axis < last; axis++) {
            part->strides[axis] /= 2;
        }
    }
}

/* With `padded`, the output's view is of complex numbers, and covers the padding of its rows. */
static result run_in_temporary(plan *self, variant *chosen, bool inverse, const view ends[2],
                               bool padded, surefft_buffer *parts) {
    view temporary;
    TRY(view_library(self, chosen, (surefft_side)inverse, parts, &temporary));
    TRY(view_copy(self, &temporary, &ends[INPUT]));
    TRY(plan_run(self, chosen, inverse, parts, parts));
    TRY(view_library(self, chosen, (surefft_side)!inverse, parts, &temporary));
    if (padded) {
        include_padding(&temporary);
    }
    return view_copy(self, &ends[OUTPUT], &temporary);
}

static result run_rearranged(plan *self, bool inverse, const descriptor *output, int format,
                             view ends[2]) {
    const bool padded =
        type_is_inverse(self->transform.type) && self->transform.basic && format >= FORMAT_IN_PLACE;
    TRY(padded ? descriptor_view(self, output, format, INPUT, &ends[OUTPUT]) : RESULT_SUCCESS);
    variant *chosen = NULL;
    TRY(plan_find_variant(self, true, inverse, &chosen));
    surefft_buffer temporary = SUREFFT_INIT(surefft_buffer);
    TRY(translate(surefft_allocate(chosen->plan, SUREFFT_SIGNAL, &temporary), RESULT_EXEC_FAILED));
    surefft_buffer *parts = self->gpu_count > 1 ? temporary.data : &temporary;
    const result outcome = run_in_temporary(self, chosen, inverse, ends, padded, parts);
    if (outcome != RESULT_SUCCESS) {
        /* One GPU may still be copying another's part, which freeing does not wait for. */
        plan_wait(self);
    }
    surefft_free(&temporary);
    return outcome;
}

/* A single transform ends cut along the other axis than it began. */
static int format_after(const plan *self, const descriptor *input, const descriptor *output) {
    if (self->transform.batched || output->format < FORMAT_IN_PLACE) {
        return output->format;
    }
    const bool shuffled = input->format == FORMAT_SHUFFLED || input->format == FORMAT_LINE_SHUFFLED;
    return shuffled ? FORMAT_IN_PLACE : FORMAT_SHUFFLED;
}

static result execute(plan *self, int type, descriptor *input, descriptor *output, int direction) {
    bool inverse = false;
    TRY(plan_check_run(self, type, direction, &inverse));
    TRY(plan_check_call(self, CALL_GPUS));
    TRY(descriptor_check(self, input, "the input"));
    TRY(descriptor_check(self, output, "the output"));
    const int format = format_after(self, input, output);
    view ends[2];
    TRY(descriptor_view(self, input, input->format, INPUT, &ends[INPUT]));
    TRY(descriptor_view(self, output, format, OUTPUT, &ends[OUTPUT]));
    variant *chosen = NULL;
    TRY(plan_find_variant(self, input->parts->data[0] == output->parts->data[0], inverse, &chosen));
    TRY(suits_library(self, chosen, inverse, ends)
            ? run_directly(self, chosen, inverse, (descriptor *[]){input, output})
            : run_rearranged(self, inverse, output, format, ends));
    output->format = format;
    descriptor_note_contents(self, output, OUTPUT);
    return RESULT_SUCCESS;
}

result cufftXtExecDescriptorC2C(int handle, descriptor *input, descriptor *output, int direction) {
    RETURN_FROM_CALL(CALL_RUN, handle, execute(self, TYPE_C2C, input, output, direction));
}

result cufftXtExecDescriptorR2C(int handle, descriptor *input, descriptor *output) {
    RETURN_FROM_CALL(CALL_RUN, handle, execute(self, TYPE_R2C, input, output, DIRECTION_FORWARD));
}

result cufftXtExecDescriptorC2R(int handle, descriptor *input, descriptor *output) {
    RETURN_FROM_CALL(CALL_RUN, handle, execute(self, TYPE_C2R, input, output, DIRECTION_INVERSE));
}

result cufftXtExecDescriptorZ2Z(int handle, descriptor *input, descriptor *output, int direction) {
    RETURN_FROM_CALL(CALL_RUN, handle, execute(self, TYPE_Z2Z, input, output, direction));
}

result cufftXtExecDescriptorD2Z(int handle, descriptor *input, descriptor *output) {
    RETURN_FROM_CALL(CALL_RUN, handle, execute(self, TYPE_D2Z, input, output, DIRECTION_FORWARD));
}

result cufftXtExecDescriptorZ2D(int handle, descriptor *input, descriptor *output) {
    RETURN_FROM_CALL(CALL_RUN, handle, execute(self, TYPE_Z2D, input, output, DIRECTION_INVERSE));
}

result cufftXtExecDescriptor(int handle, descriptor *input, descriptor *output, int direction) {
    RETURN_FROM_CALL(CALL_RUN, handle, execute(self, ANY_TYPE, input, output, direction));
}

static bool is_power_of_two(long long number) {
    return (number & (number - 1)) == 0;
}

/* A line stays in natural order. In cuFFT's terms that is a second factor of 1, and on each GPU one
 * string that is a single substring. */
static result query_plan(const plan *self, line_factors *answer, int query) {
    TRY(plan_check_made(self));
    REQUIRE(answer, "queryStruct");
    if (query != QUERY_LINE_FACTORS) {
        return FAIL(RESULT_INVALID_VALUE, "the query is %d; use CUFFT_QUERY_1D_FACTORS", query);
    }
    const long long points = self->transform.shape[0];
    const long long share = points / self->gpu_count;
    if (self->transform.rank > 1 || !type_is_complex(self->transform.type) || share == 0 ||
        !is_power_of_two(points) || !is_power_of_two(self->gpu_count)) {
        return FAIL(RESULT_INVALID_PLAN,
                    "plan %d has no factors; they describe one complex line whose length and "
                    "number of GPUs are powers of two",
                    self->handle);
    }
    const int shift = __builtin_ctzll((unsigned long long)share);
    *answer = (line_factors){
        .points = points,
        .strings = self->gpu_count,
        .string_points = share,
        .substring_points = share,
        .factor = {points, 1},
        .string_mask = share - 1,
        .substring_mask = share - 1,
        .factor_mask = {points - 1, 0},
        .string_shift = shift,
        .substring_shift = shift,
        .factor_shift = {__builtin_ctzll((unsigned long long)points), 0},
    };
    return RESULT_SUCCESS;
}

result cufftXtQueryPlan(int handle, void *answer, int query) {
    RETURN_WITH_PLAN(handle, query_plan(self, answer, query));
}
