/* What a program asks for, in one form for all of FFTW's interfaces: a list of axes, each of which
 * is transformed or looped over. */
#ifndef FFTW_DROPIN_REQUEST_H
#define FFTW_DROPIN_REQUEST_H

#include "precision.h"

#include <stdbool.h>
#include <stdint.h>

enum {
    MOST_AXES = 64 /* more axes of length 2 than any memory holds */
};

typedef enum {
    INPUT,
    OUTPUT
} side;

typedef enum {
    TYPE_C2C,
    TYPE_R2C,
    TYPE_C2R,
    TYPE_R2R
} transform_type;

/* The kind of an axis is one of these, or an fftw_r2r_kind. */
enum {
    KIND_LOOP = -1,
    KIND_FOURIER = -2,
    KIND_HALVED = -3 /* the Fourier axis of which the complex side keeps n/2 + 1 bins */
};

typedef struct {
    int64_t length;
    int64_t strides[2]; /* by side, in real numbers */
    int kind;
} request_axis;

/* One side's array. `im` is NULL on a real side, and `re + 1` on an interleaved one. */
typedef struct {
    real *re, *im;
} array;

typedef struct {
    transform_type type;
    bool backward;
    bool split;         /* real and imaginary parts lie in arrays of their own */
    bool may_overwrite; /* the input */
    bool invalid;       /* FFTW gives NULL for it */
    bool empty;         /* a loop has length 0 */
    int64_t
        imaginary[2]; /* by side: where the planned arrays have their imaginary parts, if split */
    int threads;
    int count;
    request_axis axes[MOST_AXES];
} request;

/* Adds an axis, unless it changes nothing. The strides count the elements that FFTW counts: complex
 * numbers on an interleaved side, and otherwise real ones. */
void request_add(request *asked, int64_t length, int64_t in_stride, int64_t out_stride, int kind);

/* Puts the axes in the order of the input's strides, the largest first. */
void request_sort(request *asked);

bool side_is_complex(const request *asked, side which);
int reals_in_a_stride(const request *asked, side which); /* as FFTW and the library count it */
int64_t side_length(const request *asked, side which, int index);

/* Makes both sides packed and interleaved. It gives the real numbers that each then holds. */
void request_pack(request *asked, int64_t reals[2]);

/* Returns how many reals an array's imaginary parts lie above its real parts, or 0 if it has none.
 */
static inline int64_t imaginary_offset(array parts) {
    return parts.im ? ((intptr_t)parts.im - (intptr_t)parts.re) / (intptr_t)sizeof(real) : 0;
}

static inline array real_array(real *data) {
    return (array){data, NULL};
}

static inline array complex_array(pair *data) {
    return (array){(real *)data, data ? (real *)data + 1 : NULL};
}

#endif
