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
    size_t memory_limit; /* SIZE_MAX for none */
    integer_list axes, lengths, kept;
    integer_list kinds; /* of surefft_kind, for each transformed axis; 0 is Fourier */
    uint32_t flags;     /* of the library: centered, power, magnitude and orthogonalize */
    surefft_window window;
    const char *window_path; /* of a custom one */
    int64_t frame, hop;      /* 0: there are no frames */
    bool half;
} request;

typedef struct {
    array signal, spectrum;
    array samples; /* what the frames of the signal are cut from, if it has any */
    array filter;  /* a convolution's, or its spectrum; as long as the signal on batch axes */
    bool in_place;
    bool keeps_input; /* it is a mapped file */
    int axis_count;
    int axes[ARRAY_MAX_RANK];           /* places in `shape` */
    int64_t lengths[ARRAY_MAX_RANK];    /* the transform's, on each of those axes */
    surefft_kind kinds[ARRAY_MAX_RANK]; /* on each of those axes; 0 is Fourier */
    int halved;                    /* the place of the axis that a real transform halves, or -1 */
    int64_t start[ARRAY_MAX_RANK]; /* where reading the input begins, by place in `shape` */
} job;

/* Describes both sides, without allocating them. */
bool request_resolve(const request *asked, const array *input, job *work);

/* Sets only the job's axes. */
bool request_resolve_axes(const request *asked, const array *input, job *work);

/* The array that the file is read into, and the one that is written. */
array *job_input(const request *asked, job *work);
array *job_result(const request *asked, job *work);

#endif
