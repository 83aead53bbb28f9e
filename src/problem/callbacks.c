/* A problem's callbacks. A side that has one is stored as the callback alone knows how, so it is
 * treated much like a side of 16 bits: see sf_storage. */
#include "base/status.h"
#include "problem/description.h"

enum {
    MOST_ELEMENT_BYTES = 64,
    MOST_SHARED_BYTES = 16 << 10 /* as in cuFFT */
};

const char *const sf_callback_names[2] = {"load", "store"};

static surefft_status check_callback(const surefft_callback *code, const char *role, int width) {
    const bool like_cufft = code->flags & SUREFFT_CUFFT_SIGNATURE;
    if (code->flags & ~(uint32_t)SUREFFT_CUFFT_SIGNATURE) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "the %s callback's flags are %#x; use 0 or SUREFFT_CUFFT_SIGNATURE", role,
                       code->flags);
    }
    if (code->element_bytes > MOST_ELEMENT_BYTES || code->element_bytes % (size_t)width != 0) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "the %s callback's element_bytes is %zu; it must be at most %d, and even if "
                       "the values are complex",
                       role, code->element_bytes, MOST_ELEMENT_BYTES);
    }
    if (code->shared_bytes > (like_cufft ? MOST_SHARED_BYTES : 0)) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "the %s callback's shared_bytes is %zu; it must be at most %d, and needs "
                       "SUREFFT_CUFFT_SIGNATURE",
                       role, code->shared_bytes, MOST_SHARED_BYTES);
    }
    return SUREFFT_OK;
}

static surefft_status read_callback(const surefft_callback *code, sf_problem *problem, int end,
                                    surefft_side side) {
    sf_layout packed = problem->side[side];
    SF_TRY(check_callback(code, sf_callback_names[end], packed.width));
    if (packed.imaginary) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "the %s callback is given whole elements, but the %s is planar; make "
                       "%s_imaginary_offset 0, and let the callback reach the imaginary parts",
                       sf_callback_names[end], sf_side_name(side), sf_side_name(side));
    }
    problem->storage[side] =
        sf_called_storage(code->element_bytes ? (int)code->element_bytes / packed.width
                                              : sf_side_scalar_bytes(problem, side));
    sf_callback *callback = &problem->callback[end];
    *callback = (sf_callback){code, side, sf_layout_count(&packed, ~0U), {0}};
    packed.width = 1;
    sf_layout_pack(&packed);
    for (int axis = 0; axis < packed.rank; axis++) {
        callback->index_stride[axis] = packed.stride[axis];
    }
    return SUREFFT_OK;
}

surefft_status sf_problem_read_callbacks(const surefft_problem *given, sf_problem *problem) {
    if (!given->load && !given->store) {
        return SUREFFT_OK;
    }
    const bool inverse = !given->convolution && given->flags & SUREFFT_INVERSE_ONLY;
    const surefft_side input = inverse ? SUREFFT_SPECTRUM : SUREFFT_SIGNAL;
    const surefft_side output = inverse ? SUREFFT_SIGNAL : sf_problem_output(problem);
    SF_TRY(given->load ? read_callback(given->load, problem, 0, input) : SUREFFT_OK);
    SF_TRY(given->store ? read_callback(given->store, problem, 1, output) : SUREFFT_OK);
    if (problem->in_place &&
        sf_side_scalar_bytes(problem, input) != sf_side_scalar_bytes(problem, output)) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                       "in place the %s and the %s are one array, but element_bytes gives a real "
                       "number %d bytes in one and %d in the other; plan without SUREFFT_IN_PLACE",
                       sf_side_name(input), sf_side_name(output),
                       sf_side_scalar_bytes(problem, input), sf_side_scalar_bytes(problem, output));
    }
    return given->flags & SUREFFT_MEASURE
               ? SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                         "SUREFFT_MEASURE would run the callbacks, whose data comes only with a "
                         "run; plan without it")
               : SUREFFT_OK;
}

bool sf_side_is_unchecked(const sf_problem *problem, surefft_side side) {
    bool unchecked = false;
    for (const sf_callback *own = problem->callback; own < problem->callback + 2; own++) {
        unchecked |= own->code && own->side == side && own->code->flags & SUREFFT_CUFFT_SIGNATURE;
    }
    return unchecked;
}

int64_t sf_callback_index(const sf_callback *callback, const sf_box *box) {
    int64_t index = 0;
    for (int axis = 0; axis < box->rank; axis++) {
        index += box->start[axis] * callback->index_stride[axis];
    }
    return index;
}
