/* Translates a request into the library's problem, and runs its plan. */
#include "step.h"

#include "report.h"

#include <stdlib.h>
#include <string.h>

static const surefft_kind library_kinds[] = {
    [FFTW_REDFT00] = SUREFFT_DCT1, [FFTW_REDFT10] = SUREFFT_DCT2, [FFTW_REDFT01] = SUREFFT_DCT3,
    [FFTW_REDFT11] = SUREFFT_DCT4, [FFTW_RODFT00] = SUREFFT_DST1, [FFTW_RODFT10] = SUREFFT_DST2,
    [FFTW_RODFT01] = SUREFFT_DST3, [FFTW_RODFT11] = SUREFFT_DST4, [FFTW_R2HC] = SUREFFT_R2HC,
    [FFTW_HC2R] = SUREFFT_HC2R,    [FFTW_DHT] = SUREFFT_DHT,
};

static bool form_one_loop(const request_axis *outer, const request_axis *inner) {
    return outer->kind == KIND_LOOP && inner->kind == KIND_LOOP &&
           outer->strides[INPUT] == inner->length * inner->strides[INPUT] &&
           outer->strides[OUTPUT] == inner->length * inner->strides[OUTPUT];
}

/* Returns the number of axes that remain. */
static int merge_loops(const request *asked, request_axis merged[MOST_AXES]) {
    int count = 0;
    for (int i = 0; i < asked->count; i++) {
        request_axis next = asked->axes[i];
        if (count > 0 && form_one_loop(&merged[count - 1], &next)) {
            next.length *= merged[--count].length;
        }
        merged[count++] = next;
    }
    return count;
}

static surefft_problem problem_without_axes(const request *asked, bool in_place) {
    surefft_problem problem = SUREFFT_INIT(surefft_problem);
    problem.kind = asked->type == TYPE_C2C ? SUREFFT_COMPLEX : SUREFFT_REAL;
    problem.precision = DROPIN_SINGLE ? SUREFFT_F32 : SUREFFT_F64;
    problem.norm = SUREFFT_NORM_NONE;
    problem.device = "cpu";
    problem.threads = asked->threads;
    problem.flags = SUREFFT_SIGNAL_STRIDED | SUREFFT_SPECTRUM_STRIDED;
    problem.flags |= asked->backward ? SUREFFT_INVERSE_ONLY : SUREFFT_FORWARD_ONLY;
    problem.flags |= in_place ? SUREFFT_IN_PLACE : 0;
    problem.flags |= !in_place && asked->may_overwrite ? SUREFFT_OVERWRITE_INPUT : 0;
    return problem;
}

/* Returns false if the library cannot describe the axes. */
static bool describe_axes(const request *asked, surefft_problem *problem) {
    request_axis axes[MOST_AXES];
    problem->rank = merge_loops(asked, axes);
    if (problem->rank > SUREFFT_MAX_RANK) {
        return false;
    }
    const side signal = asked->backward ? OUTPUT : INPUT;
    const side spectrum = asked->backward ? INPUT : OUTPUT;
    problem->signal_imaginary_offset = asked->imaginary[signal];
    problem->spectrum_imaginary_offset = asked->imaginary[spectrum];
    int halved = -1;
    for (int i = 0; i < problem->rank; i++) {
        const int kind = axes[i].kind;
        problem->shape[i] = axes[i].length;
        problem->signal_strides[i] = axes[i].strides[signal] / reals_in_a_stride(asked, signal);
        problem->spectrum_strides[i] =
            axes[i].strides[spectrum] / reals_in_a_stride(asked, spectrum);
        if (kind >= 0) {
            problem->axis_kinds[i] = library_kinds[kind];
        }
        if (kind == KIND_HALVED) {
            halved = i;
        } else if (kind != KIND_LOOP) {
            problem->axes[problem->axis_count++] = i;
        }
    }
    if (halved >= 0) {
        problem->axes[problem->axis_count++] = halved;
    }
    return problem->axis_count > 0;
}

/* Whether a split side was planned with one address for both of its parts, such as NULL. */
static bool lacks_parts(const request *asked, side which) {
    return asked->split && side_is_complex(asked, which) && asked->imaginary[which] == 0;
}

bool step_create(const request *asked, bool in_place, step *made) {
    *made = (step){.backward = asked->backward};
    surefft_problem problem = problem_without_axes(asked, in_place);
    if (lacks_parts(asked, INPUT) || lacks_parts(asked, OUTPUT) ||
        !describe_axes(asked, &problem)) {
        return false;
    }
    const surefft_status status = surefft_plan_create(&problem, &made->plan);
    if (status == SUREFFT_ERROR_OVERLAP) {
        return false;
    }
    require(status);
    for (side which = INPUT; which <= OUTPUT; which++) {
        const bool is_signal = (which == INPUT) != asked->backward;
        surefft_layout layout = SUREFFT_INIT(surefft_layout);
        require(surefft_plan_get_layout(made->plan, is_signal ? SUREFFT_SIGNAL : SUREFFT_SPECTRUM,
                                        &layout));
        made->bytes[which] = layout.bytes;
        made->offsets[which] = layout.offset;
    }
    made->shortcut =
        *surefft_internal_shortcut(made->plan, asked->backward ? SUREFFT_SPECTRUM : SUREFFT_SIGNAL);
    char token[SUREFFT_TOKEN_BYTES];
    require(surefft_token_format(&problem, token, sizeof token));
    made->token = allocated(strdup(token));
    return true;
}

static surefft_buffer buffer_at(const step *planned, side which, real *zero) {
    const size_t offset = planned->offsets[which];
    surefft_buffer buffer = surefft_wrap((char *)zero - offset, planned->bytes[which]);
    buffer.offset = offset;
    return buffer;
}

bool step_run(const step *planned, real *in, real *out) {
    const surefft_buffer from = buffer_at(planned, INPUT, in);
    const surefft_buffer to = buffer_at(planned, OUTPUT, out);
    const surefft_status status = planned->backward
                                      ? surefft_inverse(planned->plan, &from, &to, NULL)
                                      : surefft_forward(planned->plan, &from, &to, NULL);
    if (status == SUREFFT_ERROR_OVERLAP) {
        return false;
    }
    require(status);
    return true;
}

void step_destroy(step *planned) {
    surefft_plan_destroy(planned->plan);
    free(planned->token);
}
