/* From the arguments of a planning call to a checked transform, and on to the library's problem. */
#ifndef DROPIN_TRANSFORM_H
#define DROPIN_TRANSFORM_H

#include "types.h"

#include <stdbool.h>
#include <surefft.h>

enum {
    MOST_LENGTHS = 3,
    MOST_AXES = MOST_LENGTHS + 1
};

/* cuFFT lays out what a run reads and what it writes, where the library has signal and spectrum. */
typedef enum {
    INPUT,
    OUTPUT
} end;

/* As the caller gave them. Arrays are of long long if `wide`, else of int. */
typedef struct {
    int rank;
    bool wide;
    const void *lengths;
    struct {
        const void *embed;
        int64_t stride, distance;
    } layout[2];
    int64_t batch;
    const dimension *axes; /* if set, instead of `lengths` and of the embeds and strides */
    int type;
    const int *data_types; /* if set, instead of `type`: of input, output and arithmetic */
} request;

typedef struct {
    int type; /* for 16-bit data, that of the same transform in 32 bits */
    surefft_precision precision;
    bool batched; /* there are several members, along axis 0 */
    int rank;     /* with that axis */
    int64_t shape[MOST_AXES];
    bool basic; /* no layout was given: packed, but real rows are padded in place */
    int64_t strides[2][MOST_AXES];
    bool has_callbacks;
    bool overlaps_itself; /* the output does, and is written by plain_store */
} transform;

result transform_read(const request *asked, transform *read);

/* Whether two were read from the same description, or from two spellings of it. */
bool transform_is_same(const transform *one, const transform *other);

bool type_is_complex(int type);
bool type_is_inverse(int type);
const char *type_name(int type);

size_t transform_scalar_bytes(const transform *subject);
bool transform_is_half(const transform *subject);
bool transform_is_real(const transform *subject, end which);

/* Whether one plan of the library serves both directions. */
bool transform_is_reversible(const transform *subject);

/* Its device is left to be set. */
surefft_problem transform_problem(const transform *subject, bool in_place, bool inverse);

#endif
