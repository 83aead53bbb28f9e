/* Builds the list of a request's axes, and answers questions about its two sides. */
#include "request.h"

#include "report.h"

#include <stdlib.h>

bool side_is_complex(const request *asked, side which) {
    return asked->type == TYPE_C2C || asked->type == (which == INPUT ? TYPE_C2R : TYPE_R2C);
}

int reals_in_a_stride(const request *asked, side which) {
    return side_is_complex(asked, which) && !asked->split ? 2 : 1;
}

int64_t side_length(const request *asked, side which, int index) {
    const request_axis *along = &asked->axes[index];
    const bool halved = along->kind == KIND_HALVED && side_is_complex(asked, which);
    return halved ? along->length / 2 + 1 : along->length;
}

/* At length 1 the other kinds still scale their element, or make it complex or real. */
static bool keeps_a_single_element(int kind) {
    return kind == KIND_LOOP || kind == KIND_FOURIER || kind == FFTW_R2HC || kind == FFTW_HC2R ||
           kind == FFTW_DHT || kind == FFTW_REDFT01 || kind == FFTW_RODFT01;
}

void request_add(request *asked, int64_t length, int64_t in_stride, int64_t out_stride, int kind) {
    const int64_t shortest = kind == KIND_LOOP ? 0 : kind == FFTW_REDFT00 ? 2 : 1;
    asked->invalid |= length < shortest;
    asked->empty |= length == 0;
    if (length < 1 || (length == 1 && keeps_a_single_element(kind))) {
        return;
    }
    if (asked->count == MOST_AXES) {
        stop("an FFTW plan has more than %d dimensions", MOST_AXES);
    }
    request_axis added = {length, {in_stride, out_stride}, kind};
    for (side which = INPUT; which <= OUTPUT; which++) {
        added.strides[which] *= reals_in_a_stride(asked, which);
    }
    asked->axes[asked->count++] = added;
}

static int by_falling_stride(const void *first, const void *second) {
    const long long a = llabs(((const request_axis *)first)->strides[INPUT]);
    const long long b = llabs(((const request_axis *)second)->strides[INPUT]);
    return (a < b) - (a > b);
}

void request_sort(request *asked) {
    qsort(asked->axes, (size_t)asked->count, sizeof(request_axis), by_falling_stride);
}

void request_pack(request *asked, int64_t reals[2]) {
    asked->split = false;
    asked->imaginary[INPUT] = asked->imaginary[OUTPUT] = 0;
    for (side which = INPUT; which <= OUTPUT; which++) {
        int64_t stride = side_is_complex(asked, which) ? 2 : 1;
        for (int i = asked->count - 1; i >= 0; i--) {
            asked->axes[i].strides[which] = stride;
            if (__builtin_mul_overflow(stride, side_length(asked, which, i), &stride) ||
                stride > INT64_C(1) << 53) {
                stop("an FFTW plan has more than 2^53 numbers; check its lengths");
            }
        }
        reals[which] = stride;
    }
}
