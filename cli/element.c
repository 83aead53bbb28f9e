/* Conversion goes through double, which holds every f16 and f32 exactly. */
#include "element.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

char element_native_order(void) {
    return __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '<' : '>';
}

static size_t scalar_bytes(element_type type) {
    return type.kind == 'c' ? type.bytes / 2 : type.bytes;
}

static const char *name_unsupported(element_type type) {
    switch (type.kind) {
    case 'f':
    case 'c':
        return scalar_bytes(type) > sizeof(double) ? "long double numbers" : "an unknown type";
    case 'O':
        return "Python objects";
    case 'S':
    case 'U':
        return "strings";
    case 'M':
    case 'm':
        return "dates or time spans";
    case 'V':
        return "raw bytes";
    default:
        return "an unknown type";
    }
}

const char *element_parse(const char *text, element_type *type) {
    static const char *const supported[] = {"b1", "i1", "i2", "i4", "i8", "u1", "u2",
                                            "u4", "u8", "f2", "f4", "f8", "c8", "c16"};
    const bool ordered = *text == '<' || *text == '>';
    const char *name = text + (ordered || *text == '|' || *text == '=');
    type->kind = *name;
    type->swapped = ordered && *text != element_native_order();
    type->bytes = *name ? strtoul(name + 1, NULL, 10) : 0;
    for (size_t i = 0; i < sizeof supported / sizeof *supported; i++) {
        if (strcmp(name, supported[i]) == 0) {
            return NULL;
        }
    }
    return name_unsupported(*type);
}

element_type element_promote(element_type source, bool is_complex) {
    const bool is_float = source.kind == 'f' || source.kind == 'c';
    const size_t bytes = is_float && scalar_bytes(source) <= 4 ? sizeof(float) : sizeof(double);
    return (element_type){.kind = is_complex ? 'c' : 'f', .bytes = is_complex ? 2 * bytes : bytes};
}

const element_type element_half = {.kind = 'f', .bytes = 2};

bool element_is_half(element_type type) {
    return type.kind == element_half.kind && type.bytes == element_half.bytes;
}

surefft_precision element_precision(element_type type) {
    return element_is_half(type)                 ? SUREFFT_F16
           : scalar_bytes(type) == sizeof(float) ? SUREFFT_F32
                                                 : SUREFFT_F64;
}

/* IEEE binary16: a sign, 5 bits of exponent biased by 15, and 10 bits of fraction. */
static double from_half(uint16_t bits) {
    const int exponent = bits >> 10 & 31;
    const int fraction = bits & 1023;
    double magnitude = fraction ? NAN : INFINITY;
    if (exponent == 0) {
        magnitude = fraction * 0x1p-24;
    } else if (exponent < 31) {
        magnitude = (1024 + fraction) * 0x1p-25 * (1 << exponent);
    }
    return bits >> 15 ? -magnitude : magnitude;
}

static double load_signed(const void *from, size_t bytes) {
    return bytes == 1   ? *(const int8_t *)from
           : bytes == 2 ? *(const int16_t *)from
           : bytes == 4 ? *(const int32_t *)from
                        : (double)*(const int64_t *)from;
}

static double load_unsigned(const void *from, size_t bytes) {
    return bytes == 1   ? *(const uint8_t *)from
           : bytes == 2 ? *(const uint16_t *)from
           : bytes == 4 ? *(const uint32_t *)from
                        : (double)*(const uint64_t *)from;
}

static double load(const void *from, char kind, size_t bytes) {
    switch (kind) {
    case 'b':
        return *(const uint8_t *)from != 0;
    case 'i':
        return load_signed(from, bytes);
    case 'u':
        return load_unsigned(from, bytes);
    default:
        return bytes == 2   ? from_half(*(const uint16_t *)from)
               : bytes == 4 ? *(const float *)from
                            : *(const double *)from;
    }
}

static void reverse_each(unsigned char *scalars, size_t bytes, size_t count) {
    for (unsigned char *scalar = scalars; count > 0; count--, scalar += bytes) {
        for (size_t low = 0, high = bytes - 1; low < high; low++, high--) {
            const unsigned char byte = scalar[low];
            scalar[low] = scalar[high];
            scalar[high] = byte;
        }
    }
}

void element_convert(void *to, element_type to_type, void *from, element_type from_type,
                     size_t count) {
    const size_t bytes = scalar_bytes(from_type);
    const size_t scalars = from_type.kind == 'c' ? 2 * count : count;
    const size_t step = to_type.kind == 'c' && from_type.kind != 'c' ? 2 : 1;
    if (from_type.swapped) {
        reverse_each(from, bytes, scalars);
    }
    if (element_is_half(to_type)) {
        memcpy(to, from, count * bytes);
        return;
    }
    for (size_t i = 0; i < scalars; i++) {
        const double value = load((const char *)from + i * bytes, from_type.kind, bytes);
        if (scalar_bytes(to_type) == sizeof(float)) {
            ((float *)to)[i * step] = (float)value;
        } else {
            ((double *)to)[i * step] = value;
        }
    }
}

bool element_is_integer(element_type type) {
    return type.kind != 'f' && type.kind != 'c';
}

/* Adding 0 turns -0 into 0. */
void element_round(void *values, element_type type, size_t count, size_t step) {
    float *singles = values;
    double *doubles = values;
    for (size_t i = 0; i < count * step; i += step) {
        if (type.bytes == sizeof(float)) {
            singles[i] = rintf(singles[i]) + 0.0F;
        } else {
            doubles[i] = rint(doubles[i]) + 0.0;
        }
    }
}

bool element_are_whole(const void *values, element_type type, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const double value = load((const char *)values + i * type.bytes, type.kind, type.bytes);
        if (value != rint(value)) {
            return false;
        }
    }
    return true;
}
