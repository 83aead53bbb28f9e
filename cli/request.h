/* What the user asks of a transform, and what that means for one array by NumPy's rules. */
#ifndef CLI_REQUEST_H
#define CLI_REQUEST_H

#include "array.h"
#include "options.h"

#include <surefft.h>

typedef struct {
    surefft_kind kind;
    bool inverse;
    surefft_norm norm;
    const char *device;
    size_t memory_limit;
    integer_list axes, lengths;
} request;

typedef struct {
    array signal, spectrum;
    bool in_place;
    bool keeps_input; /* it is a mapped file */
    int axis_count;
    int axes[ARRAY_MAX_RANK]; /* places in `shape`; a real transform halves the last one listed */
} job;

/* Describes both sides, without allocating them. */
bool request_resolve(const request *asked, const array *input, job *work);

#endif
