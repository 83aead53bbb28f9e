/* The four ways in which a real number is stored. */
#ifndef VERIFY_SCALAR_H
#define VERIFY_SCALAR_H

#include "wide.h"

#include <surefft.h>

/* An IEEE type has the number of its bytes. */
typedef enum {
    VERIFY_F16 = 2,
    VERIFY_BF16 = 3,
    VERIFY_F32 = 4,
    VERIFY_F64 = 8
} verify_scalar;

static inline verify_scalar verify_scalar_of(surefft_precision precision) {
    static const verify_scalar scalars[] = {VERIFY_F32, VERIFY_F64, VERIFY_F16, VERIFY_BF16};
    return scalars[precision];
}

/* The contract's bound on the relative error of a Fourier transform of so many points. */
static inline double verify_bound(surefft_precision precision, double points) {
    return (precision == SUREFFT_F64 ? 3 * 0x1p-53 : 2 * 0x1p-24) * sqrt(1 + log2(points));
}

static inline int verify_scalar_bytes(verify_scalar scalar) {
    return scalar == VERIFY_BF16 ? 2 : (int)scalar;
}

/* For the 16-bit types. Encoding rounds to the nearest, and ties to even. */
uint16_t verify_encode(double value, verify_scalar scalar);
double verify_decode(uint16_t bits, verify_scalar scalar);

static inline double verify_round(double value, verify_scalar scalar) {
    return scalar == VERIFY_F64   ? value
           : scalar == VERIFY_F32 ? (float)value
                                  : verify_decode(verify_encode(value, scalar), scalar);
}

static inline double verify_load(const void *zero, int64_t offset, verify_scalar scalar) {
    return scalar == VERIFY_F64   ? ((const double *)zero)[offset]
           : scalar == VERIFY_F32 ? ((const float *)zero)[offset]
                                  : verify_decode(((const uint16_t *)zero)[offset], scalar);
}

static inline void verify_store(void *zero, int64_t offset, verify_scalar scalar, double value) {
    if (scalar == VERIFY_F64) {
        ((double *)zero)[offset] = value;
    } else if (scalar == VERIFY_F32) {
        ((float *)zero)[offset] = (float)value;
    } else {
        ((uint16_t *)zero)[offset] = verify_encode(value, scalar);
    }
}

static inline wide verify_load_element(const void *zero, int64_t offset, int width,
                                       verify_scalar scalar) {
    return (wide){verify_load(zero, offset, scalar),
                  width == 2 ? verify_load(zero, offset + 1, scalar) : 0};
}

/* The error of a stored result. For 16 bits it is the least error that the value can have had
 * before its one rounding, so that the bound of f32 holds, and a second rounding shows. */
long double verify_miss(double found, long double expected, verify_scalar scalar);

#endif
