/* Numbers of 16 bits, to and from floats. The GPU's kernels include this very file, so it includes
 * nothing and is valid C and C++. */
#ifndef SF_STORAGE_H
#define SF_STORAGE_H

typedef enum {
    SF_AS_COMPUTED,
    SF_F16,
    SF_BF16,
    /* Only a callback can read or write the numbers. With this they have one byte each, and with
     * each later value one byte more. */
    SF_CALLED
} sf_storage;

static inline int sf_is_called(sf_storage storage) {
    return storage >= SF_CALLED;
}

static inline sf_storage sf_called_storage(int bytes) {
    return (sf_storage)(SF_CALLED + bytes - 1);
}

static inline int sf_stored_bytes(sf_storage storage, int scalar_bytes) {
    return sf_is_called(storage)       ? (int)storage - SF_CALLED + 1
           : storage == SF_AS_COMPUTED ? scalar_bytes
                                       : 2;
}

typedef union {
    float value;
    unsigned bits;
} sf_float_bits;

static inline float sf_float_of(unsigned bits) {
    sf_float_bits both;
    both.bits = bits;
    return both.value;
}

static inline unsigned sf_bits_of(float value) {
    sf_float_bits both;
    both.value = value;
    return both.bits;
}

static inline float sf_widen(sf_storage storage, unsigned stored) {
    if (storage == SF_BF16) {
        return sf_float_of(stored << 16);
    }
    const unsigned sign = (stored & 0x8000) << 16;
    const unsigned rest = stored & 0x7fff;
    const unsigned bias = rest >= 0x7c00 ? 224U << 23 : 112U << 23;
    const unsigned tiny = sf_bits_of((float)(int)rest / (1 << 24));
    return sf_float_of(sign | (rest < 0x400 ? tiny : (rest << 13) + bias));
}

/* Drops the low bits, to the nearest and on a tie to even. */
static inline unsigned sf_round_off(unsigned bits, int dropped) {
    return (bits + (1U << (dropped - 1)) - 1 + (bits >> dropped & 1)) >> dropped;
}

static inline unsigned sf_narrow(sf_storage storage, float value) {
    const unsigned sign = sf_bits_of(value) >> 16 & 0x8000;
    const unsigned rest = sf_bits_of(value) & 0x7fffffff;
    if (storage == SF_BF16) {
        return rest > 0x7f800000 ? 0x7fff : sign | sf_round_off(rest, 16);
    }
    /* Beside a half, a float's last place is that of the least f16. */
    const unsigned tiny = sf_bits_of(sf_float_of(rest) + 0.5F) - (126U << 23);
    const unsigned finite = rest < 113U << 23 ? tiny : sf_round_off(rest - (112U << 23), 13);
    const unsigned huge = rest > 0x7f800000 ? 0x7e00 : 0x7c00;
    return sign | (rest >= 143U << 23 ? huge : finite);
}

#endif
