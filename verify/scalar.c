/* The 16-bit types, by their definitions: a sign, an exponent field e and a fraction f of p bits
 * stand for (2^p + f) 2^(e - bias - p), or if e is 0 for f 2^(1 - bias - p). */
#include "scalar.h"

enum {
    SIGN = 0x8000
};

typedef struct {
    int fraction_bits, bias;
    int infinity; /* its bits, which follow those of the largest number */
} format;

static format format_of(verify_scalar scalar) {
    return scalar == VERIFY_F16 ? (format){10, 15, 0x7c00} : (format){7, 127, 0x7f80};
}

/* It takes infinity for the number that would come next. */
static double magnitude_of(int bits, format type) {
    const int field = bits >> type.fraction_bits > 0 ? bits >> type.fraction_bits : 1;
    return ldexp(bits - ((field - 1) << type.fraction_bits),
                 field - type.bias - type.fraction_bits);
}

uint16_t verify_encode(double value, verify_scalar scalar) {
    const format type = format_of(scalar);
    const double magnitude = fabs(value);
    int bits = isnan(value) ? SIGN - 1 : type.infinity;
    if (magnitude < magnitude_of(type.infinity, type)) {
        const int field = ilogb(fmax(magnitude, ldexp(1, 1 - type.bias))) + type.bias;
        bits = ((field - 1) << type.fraction_bits) +
               (int)nearbyint(ldexp(magnitude, type.bias + type.fraction_bits - field));
    }
    return (uint16_t)(signbit(value) ? SIGN | bits : bits);
}

double verify_decode(uint16_t bits, verify_scalar scalar) {
    const format type = format_of(scalar);
    const int rest = bits & (SIGN - 1);
    const double magnitude = rest > type.infinity    ? NAN
                             : rest == type.infinity ? INFINITY
                                                     : magnitude_of(rest, type);
    return bits & SIGN ? -magnitude : magnitude;
}

long double verify_miss(double found, long double expected, verify_scalar scalar) {
    if (verify_scalar_bytes(scalar) > 2 || isnan(found)) {
        return found - expected;
    }
    const format type = format_of(scalar);
    const int bits = verify_encode(fabs(found), scalar);
    const double here = magnitude_of(bits, type);
    /* The numbers that round to it reach half way to its neighbours. */
    const double high = isinf(found) ? INFINITY : (here + magnitude_of(bits + 1, type)) / 2;
    const double low = bits == 0 ? -high : (here + magnitude_of(bits - 1, type)) / 2;
    const long double wanted = signbit(found) ? -expected : expected;
    return wanted < low ? low - wanted : wanted > high ? wanted - high : 0;
}
