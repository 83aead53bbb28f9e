/* What the kernels of parents have in common: see nodes/parent.h. They work element by element, in
 * double precision, on arrays of any type. Both devices compile these files, so they include no
 * system header, and are valid C and C++. */
#ifndef SF_ELEMENTS_H
#define SF_ELEMENTS_H

#include "base/storage.h"

enum {
    SF_MEMBER_AXES = 7,
    SF_ELEMENT_THREADS = 256, /* in a GPU's block */
    SF_BLOCK_OUTPUTS = 1024 /* of one member, that a block or a thread of the CPU takes at a time */
};

/* `bytes` is the size of a computed number. It is an argument so that it can be a constant. */
static inline double sf_load_scalar(const char *data, long long index, int bytes,
                                    sf_storage storage) {
    return storage != SF_AS_COMPUTED ? sf_widen(storage, ((const unsigned short *)data)[index])
           : bytes == 4              ? ((const float *)data)[index]
                                     : ((const double *)data)[index];
}

static inline void sf_store_scalar(char *data, long long index, int bytes, sf_storage storage,
                                   double value) {
    if (storage != SF_AS_COMPUTED) {
        ((unsigned short *)data)[index] = (unsigned short)sf_narrow(storage, (float)value);
    } else if (bytes == 4) {
        ((float *)data)[index] = (float)value;
    } else {
        ((double *)data)[index] = value;
    }
}

typedef struct {
    long long whole, rest;
} sf_quotient;

/* Both numbers must not be negative. A GPU divides 32 bits several times as fast as 64. */
static inline sf_quotient sf_divide(long long number, long long divisor) {
    const long long whole =
        (number | divisor) >> 32 ? number / divisor : (unsigned)number / (unsigned)divisor;
    const sf_quotient found = {whole, number - whole * divisor};
    return found;
}

/* Adds one quotient to another of the same divisor. */
static inline void sf_step_on(sf_quotient *sum, sf_quotient step, long long divisor) {
    const int carries = sum->rest + step.rest >= divisor;
    sum->whole += step.whole + carries;
    sum->rest += step.rest - (carries ? divisor : 0);
}

/* The batch axes of an array, the fastest first. Strides count scalars. */
typedef struct {
    long long length[SF_MEMBER_AXES], stride[SF_MEMBER_AXES];
} sf_members;

static inline long long sf_member_offset(const sf_members *members, long long member) {
    long long offset = 0;
    for (int axis = 0; axis < SF_MEMBER_AXES && member > 0; axis++) {
        const sf_quotient index = sf_divide(member, members->length[axis]);
        offset += index.rest * members->stride[axis];
        member = index.whole;
    }
    return offset;
}

/* The outputs of one thread: every `step`th of a member's, from `first` up to `end`. */
typedef struct {
    long long member, first, end, step;
} sf_share;

/* Each member has `count` outputs, and `threads` threads share a block of them. */
static inline sf_share sf_share_of(long long block, long long count, int thread, int threads) {
    const sf_quotient at = sf_divide(block, (count + SF_BLOCK_OUTPUTS - 1) / SF_BLOCK_OUTPUTS);
    const long long end = (at.rest + 1) * SF_BLOCK_OUTPUTS;
    const sf_share share = {at.whole, at.rest * SF_BLOCK_OUTPUTS + thread,
                            end < count ? end : count, threads};
    return share;
}

#endif
